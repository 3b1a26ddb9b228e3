package restate.config;

import restate.schema.Column;
import restate.failure.ErrorCode;
import restate.failure.Failure;
import restate.time.Grain;
import java.util.List;
import java.util.Optional;
import restate.schema.StorageFormat;
import restate.schema.TableName;
/**
 * One table and its folders.
 *
 * @param columns in file order; empty to take them from Hive
 * @param grain empty to take it from Hive, or hours for a new table
 */
public record TableSettings(
    TableName name,
    List<Column> columns,
    String eventTime,
    StorageFormat storedAs,
    Optional<Grain> grain,
    Replace replace,
    Optional<Address> landing,
    Address state,
    Address staging,
    SourceSettings source) {

  /** For the commands that cannot do without it. */
  public Address requireLanding() {
    return landing.orElseThrow(
        () ->
            new Failure(
                ErrorCode.CONFIG,
                "No landing folder is set. Put landing in the configuration, or pass --landing."));
  }
}
