package restate.command.adopt;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.ledger.LedgerPosition;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.TableName;
import restate.table.EventTable;
import restate.table.KeyInference;
import restate.table.OtherJobs;
import restate.table.Partitioning;
import restate.table.StoredTable;
import restate.table.TableScan;
import restate.table.TableSurvey;

/** The table that {@code --from-table} names. It is only read. */
public record SourceTable(
    TableName name, StoredTable description, List<Column> columns, Partitioning partitioning) {
  /** Connects, and returns the settings with the source table's columns and grain as defaults. */
  public static TableSettings settingsFor(TableContext context, SourcePlace place) {
    TableSettings settings = context.settings();
    SourceTable old =
        place
            .catalog(context)
            .survey(
                place.name(), table -> of(place.name(), table, settings.grain().orElse(Grain.HOUR)))
            .orElseThrow(place::absent);
    return context.catalog().describe(settings.name()).isPresent()
        ? settings
        : settings.orElse(
            Lists.transform(old.columns(), old::withZone), old.partitioning().grain());
  }

  /** The grain is taken for a table that does not say what its keys mean. */
  static SourceTable of(TableName name, TableSurvey table, Grain grain) {
    StoredTable description = table.description();
    if (SourcePlace.isShadow(description)) {
      throw unfit(
          name,
          "it is an Iceberg table.\nSet layout: iceberg, and name its catalog in iceberg.catalog.");
    }
    if (!description.hasProcessTime()) {
      throw unfit(
          name,
          "it has no process_time, so its rows belong to no period.\nTo load into it where it is, "
              + OtherJobs.NEXT_STEP);
    }
    Partitioning partitioning =
        description.layout().hidesPartitions() && description.property(Partitioning.GRAIN).isEmpty()
            ? Partitioning.usual(grain)
            : Partitioning.of(description).orElseGet(() -> inferred(name, table, grain));
    List<Column> columns = description.typedColumns(why -> unfit(name, why));
    return new SourceTable(
        name,
        description,
        partitioning.keys().arrange(columns, description.limits()),
        partitioning);
  }

  /** Fails unless each column keeps its type or is widened. */
  void checkFits(RowShape shape) {
    List<String> faults = new ArrayList<>();
    for (Column column : columns) {
      int at = shape.indexOf(column.name());
      ColumnType wanted = at < 0 ? null : shape.columns().get(at).type();
      if (wanted == null) {
        faults.add("the new table lacks " + column.name());
      } else if (!column.type().fitsIn(wanted) && !isSpelledTime(column, shape)) {
        faults.add(column.name() + " is " + column.type() + " there and " + wanted + " here");
      }
    }
    if (columns.stream().noneMatch(old -> old.name().equals(shape.eventTime()))) {
      faults.add("it lacks " + shape.eventTime());
    }
    if (partitioning.grain() != shape.grain()) {
      faults.add("its grain is " + partitioning.grain());
    }
    if (!faults.isEmpty()) {
      throw unfit(
          name,
          Wording.some(faults) + ".\nMake columns and grain agree with it, or leave them out.");
    }
  }

  /** Fails if the copy would silently lack another job's rows. */
  void checkAllHavePeriods(TableSurvey table) {
    if (description.layout().hasOwnFiles() && table.processTimes().contains("")) {
      throw unfit(
          name,
          "it has another job's rows, which have no process time and cannot be copied.\nTo copy only the periods from P on, add --since "
              + description.since().map(PeriodId::digits).orElse("P"));
    }
  }

  /** Returns when restate last changed the table, if it ever has. */
  Optional<Instant> lastChange() {
    return description.position().map(LedgerPosition::at);
  }

  Optional<EventHour> cutoff() {
    return description.cutoff();
  }

  /** Returns a scan through a table of the same catalog. */
  TableScan newScan(EventTable beside, String eventTime) {
    return beside.newScan(name, partitioning.shape(columns, eventTime, description.limits()));
  }

  private Column withZone(Column column) {
    return description.hasZone(column.name())
        ? new Column(column.name(), ColumnType.of(ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE))
        : column;
  }

  /** Iceberg cannot partition by a time that is text, so a copy makes it a timestamp. */
  private static boolean isSpelledTime(Column column, RowShape shape) {
    return shape.limits().iceberg()
        && column.name().equals(shape.eventTime())
        && column.type().isText()
        && shape.columns().get(shape.indexOf(column.name())).type().kind()
            == ColumnType.Kind.TIMESTAMP;
  }

  private static Partitioning inferred(TableName name, TableSurvey table, Grain grain) {
    StoredTable description = table.description();
    try {
      PartitionSpec keys = KeyInference.of(description, table.partitions(), List.of()).certain();
      checkArgument(keys.precision() <= grain.digits(), "they are finer than grain: %s", grain);
      checkArgument(
          description.layout().partitionKeys(keys).equals(List.copyOf(description.keys().keySet())),
          "process_time is not the last");
      return new Partitioning(keys, grain);
    } catch (IllegalArgumentException e) {
      String keys = description.keys() + ", and " + e.getMessage();
      throw unfit(name, "its partition keys are " + Wording.printable(keys) + ".");
    }
  }

  private static Failure unfit(TableName name, String why) {
    return new Failure(ErrorCode.TABLE_MISMATCH, "Cannot copy from " + name + ": " + why);
  }
}
