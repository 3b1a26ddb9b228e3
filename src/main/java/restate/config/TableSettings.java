package restate.config;

import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.completeness.CompletenessSettings;
import restate.extension.delta.DeltaSettings;
import restate.extension.kafka.KafkaSettings;
import restate.extension.metrics.MetricsSettings;
import restate.extension.rollup.RollupSettings;
import restate.model.Column;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.ReadSpec;
import restate.model.StorageFormat;
import restate.model.TableName;

/**
 * One table and its folders.
 *
 * @param columns in file order; empty to take them from Hive
 * @param grain empty to take it from Hive, or hours for a new table
 * @param layout likewise, or partitioned
 */
public record TableSettings(
    TableName name,
    List<Column> columns,
    String eventTime,
    StorageFormat storedAs,
    Optional<Grain> grain,
    Optional<LayoutName> layout,
    ReplaceMode replace,
    RouteName route,
    Optional<Address> landing,
    Address state,
    Address staging,
    SourceSettings source,
    CompletenessSettings completeness,
    MetricsSettings metrics,
    Retention retention,
    List<RollupSettings> rollups,
    Optional<DeltaSettings> delta,
    Optional<KafkaSettings> kafka) {

  /** With these columns and this grain where it has none. */
  public TableSettings orElse(List<Column> otherColumns, Grain otherGrain) {
    return new TableSettings(
        name,
        columns.isEmpty() ? otherColumns : columns,
        eventTime,
        storedAs,
        grain.or(() -> Optional.of(otherGrain)),
        layout,
        replace,
        route,
        landing,
        state,
        staging,
        source,
        completeness,
        metrics,
        retention,
        rollups,
        delta,
        kafka);
  }

  /** How files with these columns are read today. */
  public ReadSpec readSpec(List<Column> inFileOrder) {
    Optional<Column> time =
        inFileOrder.stream().filter(c -> c.name().equals(eventTime)).findFirst();
    if (time.filter(column -> column.type().isTime() || column.type().isText()).isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The event time must be a timestamp, date or string column, and "
              + time.map(column -> Wording.printable(eventTime) + " is " + column.type())
                  .orElse("there is no column " + Wording.quoted(eventTime))
              + ".\nName the right one with event-time or --event-time: "
              + Wording.some(inFileOrder));
    }
    return new ReadSpec(inFileOrder, List.of(), eventTime, source.zone(), source.read());
  }

  /** For the commands that cannot do without it. */
  public Address requireLanding() {
    return landing.orElseThrow(
        () ->
            new Failure(
                ErrorCode.CONFIG,
                "No landing folder is set. Put landing in the configuration, or pass --landing."));
  }
}
