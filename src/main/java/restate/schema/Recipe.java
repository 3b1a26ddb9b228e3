package restate.schema;

import java.time.ZoneId;
import java.util.List;

/**
 * Everything that decides how a file's bytes become rows. The ledger keeps it with each file, so
 * that a straggler, a recovery or a rollback reads that file as it was read before.
 *
 * @param columns in file order
 * @param zone of timestamps that give none
 */
public record Recipe(List<Column> columns, String eventTime, ZoneId zone) {
  public Recipe {
    columns = List.copyOf(columns);
  }
}
