package restate.command.adopt;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.LedgerPosition;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.RowShape;
import restate.model.TableName;
import restate.table.EventTable;
import restate.table.StoredTable;
import restate.table.TableCatalog;
import restate.table.TableScan;

/** The table that {@code --from-table} names. It is only read. */
public record SourceTable(
    TableName name, StoredTable description, List<Column> columns, Grain grain) {

  /** Connects, and returns the settings with the source table's columns and grain as defaults. */
  public static TableSettings settingsFor(
      TableSettings settings, TableCatalog catalog, TableName name) {
    if (name.equals(settings.name())) {
      throw new Failure(
          ErrorCode.USAGE,
          "--from-table names the table that it is to fill. Give the new one another name, and its own state folder.");
    }
    SourceTable old = of(name, catalog.describe(name));
    return catalog.describe(settings.name()).isPresent()
        ? settings
        : settings.orElse(old.columns(), old.grain());
  }

  static SourceTable of(TableName name, Optional<? extends StoredTable> found) {
    StoredTable description = found.orElseThrow(() -> absent(name));
    if (description.grain().isEmpty()) {
      String keys = Wording.printable(description.keys().toString());
      throw unfit(name, "it has neither layout. Its partition keys are " + keys + ".");
    }
    List<Column> columns = description.typedColumns(why -> unfit(name, why));
    return new SourceTable(name, description, columns, description.grain().get());
  }

  /** Fails unless each column keeps its type or is widened. Hive's other casts are not reliable. */
  void checkFits(RowShape shape) {
    List<String> faults = new ArrayList<>();
    for (Column column : columns) {
      int at = shape.indexOf(column.name());
      ColumnType wanted = at < 0 ? null : shape.columns().get(at).type();
      if (wanted == null) {
        faults.add("the new table lacks " + column.name());
      } else if (!column.type().equals(wanted) && !column.type().widensTo(wanted)) {
        faults.add(column.name() + " is " + column.type() + " there and " + wanted + " here");
      }
    }
    shape.columns().stream()
        .filter(column -> columns.stream().noneMatch(old -> old.name().equals(column.name())))
        .filter(
            column -> column.name().equals(shape.eventTime()) || !column.type().parts().isEmpty())
        .forEach(column -> faults.add("it lacks " + column.name()));
    if (grain != shape.grain()) {
      faults.add("its grain is " + grain);
    }
    if (!faults.isEmpty()) {
      throw unfit(
          name,
          Wording.some(faults) + ".\nMake columns and grain agree with it, or leave them out.");
    }
  }

  /** Returns when restate last changed the table, if it ever has. */
  Optional<Instant> lastChange() {
    return description.position().map(LedgerPosition::at);
  }

  Optional<EventHour> cutoff() {
    return description.cutoff();
  }

  TableScan newScan(EventTable beside) {
    return beside.newScan(
        name, new RowShape(columns, beside.shape().eventTime(), grain, description.limits()));
  }

  private static Failure absent(TableName name) {
    return new Failure(
        ErrorCode.USAGE, "Hive has no table " + name + " to copy from. Check --from-table.");
  }

  private static Failure unfit(TableName name, String why) {
    return new Failure(ErrorCode.TABLE_MISMATCH, "Cannot copy from " + name + ": " + why);
  }
}
