package restate.table;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.LayoutName;
import restate.model.PartitionKeys;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.StorageLimits;

/**
 * The configuration and the catalog's description of the table, reconciled.
 *
 * @param shape the shape of the table once it has been altered
 * @param readSpec the read spec with which new files are read
 * @param appended columns that the table does not have yet
 * @param widened columns whose stored type is still narrower
 * @param periodColumn where {@code process_time} is among the data columns, or -1 if it is a key
 */
public record TableSchema(
    RowShape shape,
    ReadSpec readSpec,
    List<Column> appended,
    List<Column> widened,
    LayoutName layout,
    int periodColumn) {
  /** Returns the schema of a table that is still to be created. */
  static TableSchema ofNew(
      TableSettings settings, Optional<Entry.Bound> recorded, AddedColumns added) {
    if (settings.columns().isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "There is no table "
              + settings.name()
              + ". Check the name, or list its columns in the configuration to have it created.");
    }

    LayoutName layout = layoutOfNew(settings, recorded);
    StorageLimits limits = limitsOfNew(settings, layout);
    List<Column> columns = added.after(settings.columns());
    RowShape shape =
        Partitioning.ofNew(settings, recorded).shape(columns, settings.eventTime(), limits);
    checkStorable(settings, shape);
    return new TableSchema(
        shape,
        added.complete(settings.readSpec(columns), settings.columns()),
        List.of(),
        List.of(),
        layout,
        layout.isPartitionedByPeriod() ? -1 : shape.dataColumns().size());
  }

  static LayoutName layoutOfNew(TableSettings settings, Optional<Entry.Bound> recorded) {
    return settings.layout().or(() -> recorded.map(Entry.Bound::layout)).orElse(LayoutName.DEFAULT);
  }

  static StorageLimits limitsOfNew(TableSettings settings, LayoutName layout) {
    return layout == LayoutName.ICEBERG
        ? StorageLimits.ofIceberg(Set.of())
        : StorageLimits.of(settings.storedAs());
  }

  /**
   * Returns an existing table's schema, with appended and widened columns if it may be altered.
   *
   * @param fileOrder the names of the columns with which files have last been read
   * @param fed the names of all the columns that files have ever been read for
   */
  static TableSchema ofExisting(
      TableSettings settings,
      TableSurvey survey,
      ClaimPolicy claim,
      List<String> fileOrder,
      Set<String> fed,
      AddedColumns added) {
    StoredTable table = survey.description();
    boolean mayAlter = claim != ClaimPolicy.NONE;
    LayoutName layout = table.layout();
    checkWritable(settings, table);
    Partitioning partitioning = Partitioning.ofExisting(settings, survey);
    checkLayout(settings, layout);
    boolean lacksPeriod = !table.hasProcessTime();
    if (lacksPeriod && settings.layout().isEmpty() && claim != ClaimPolicy.REBUILD) {
      throw mismatch(
          settings,
          "process_time is neither its last partition key nor a column.\nTo have that column appended, set layout: "
              + layout
              + ". If another job has filled the table: "
              + OtherJobs.NEXT_STEP);
    }
    List<Column> stored =
        partitioning
            .keys()
            .arrange(table.typedColumns(why -> mismatch(settings, why)), table.limits());
    Set<String> addedNames = added.names();
    List<Column> declared =
        settings.columns().isEmpty()
            ? inFileOrder(stored, layout, fileOrder).stream()
                .filter(
                    column ->
                        !addedNames.contains(column.name()) || fileOrder.contains(column.name()))
                .toList()
            : settings.columns();
    List<Column> wanted = added.after(declared);
    Map<String, Column> columns = new LinkedHashMap<>(Maps.uniqueIndex(stored, Column::name));
    Set<String> foreign = foreignColumns(table, wanted, fed);
    check(
        settings,
        wanted,
        Maps.filterKeys(columns, name -> !foreign.contains(name)),
        Sets.union(Set.copyOf(partitioning.keys().names()), addedNames));
    Set<String> existing =
        declared.stream().map(Column::name).filter(columns::containsKey).collect(toSet());
    List<Column> appended = new ArrayList<>();
    List<Column> widened = new ArrayList<>();
    for (Column column : wanted) {
      Column found = columns.get(column.name());
      if (mayAlter && (found == null || canBecome(found.type(), column.type()))) {
        (found == null ? appended : widened).add(column);
        columns.put(column.name(), column);
      }
    }
    RowShape shape =
        partitioning.shape(List.copyOf(columns.values()), settings.eventTime(), table.limits());
    checkStorable(settings, shape);
    ReadSpec readSpec =
        settings.readSpec(
            wanted.stream().flatMap(c -> Stream.ofNullable(columns.get(c.name()))).toList());
    List<String> before =
        readSpec.readNames().stream()
            .filter(name -> existing.contains(name) || !settings.mapping().isStored(name))
            .toList();
    if (lacksPeriod && mayAlter) {
      appended.add(new Column(PartitionKeys.PROCESS_TIME, ColumnType.STRING));
    }
    int periodColumn = lacksPeriod ? shape.dataColumns().size() : table.periodColumn();
    return new TableSchema(
        shape,
        added.complete(readSpec, declared).succeeding(Stream.of(before)),
        appended,
        widened,
        layout,
        periodColumn);
  }

  public Partitioning partitioning() {
    return new Partitioning(shape.keys(), shape.grain());
  }

  TableSchema withMicroseconds(boolean microseconds) {
    StorageLimits limits = shape.limits().withMicroseconds(microseconds);
    RowShape limited = partitioning().shape(shape.columns(), shape.eventTime(), limits);
    return new TableSchema(limited, readSpec, appended, widened, layout, periodColumn);
  }

  boolean needsAltering() {
    return !appended.isEmpty() || !widened.isEmpty();
  }

  /** Any engine may move an Iceberg table's columns, which moves no field of a file. */
  private static List<Column> inFileOrder(
      List<Column> stored, LayoutName layout, List<String> order) {
    List<String> names = Lists.transform(stored, Column::name);
    // Where a name is gone, a new one may be that column renamed, so only the table can tell.
    if (layout != LayoutName.ICEBERG || !names.containsAll(order)) {
      return stored;
    }
    return Stream.concat(order.stream(), names.stream())
        .distinct()
        .map(name -> stored.get(names.indexOf(name)))
        .toList();
  }

  /**
   * Returns the columns that another engine has added to restate's Iceberg table, and that its rows
   * leave null. There are none while a new name may be one of the wanted columns renamed.
   */
  private static Set<String> foreignColumns(
      StoredTable table, List<Column> wanted, Set<String> fed) {
    Set<String> names = wanted.stream().map(Column::name).collect(toSet());
    Set<String> expected = fed.isEmpty() ? names : Sets.intersection(names, fed);
    Set<String> stored = table.columns().keySet();
    if (table.layout() != LayoutName.ICEBERG
        || table.owner().isEmpty()
        || !stored.containsAll(expected)) {
      return Set.of();
    }
    return stored.stream()
        .filter(name -> !names.contains(name) && !fed.contains(name))
        .filter(name -> !table.limits().required().contains(name))
        .filter(name -> !table.partitionSources().contains(name))
        .collect(toSet());
  }

  private static void checkWritable(TableSettings settings, StoredTable table) {
    Optional<String> objection = table.whyNotWritable();
    if (objection.isPresent()) {
      throw mismatch(settings, objection.get() + ".\nLoad into a plain table.");
    }
  }

  private static void checkLayout(TableSettings settings, LayoutName layout) {
    if (settings.layout().filter(wanted -> wanted != layout).isPresent()) {
      throw mismatch(
          settings,
          "its layout is "
              + layout
              + ", which cannot change.\nSet layout back, or name a new table and state, and fill it: restate adopt --from-table "
              + settings.name());
    }
  }

  /** A column can be appended only after all others, but for those that may stand anywhere. */
  private static void check(
      TableSettings settings,
      List<Column> wanted,
      Map<String, Column> stored,
      Set<String> anywhere) {
    Map<String, Column> left = new LinkedHashMap<>(stored);
    List<String> faults = new ArrayList<>();
    for (Column column : wanted) {
      Column found = left.remove(column.name());
      if (found == null
          && (!anywhere.containsAll(left.keySet()) || column.name().equals(settings.eventTime()))) {
        faults.add("it has no column " + column.name());
      } else if (found != null && !fits(settings, column, found.type())) {
        faults.add(
            column.name()
                + " is "
                + found.type()
                + " in the table and "
                + column.type()
                + " in columns");
      }
    }
    left.keySet().forEach(name -> faults.add("columns lacks " + name));
    if (!faults.isEmpty()) {
      throw mismatch(
          settings,
          Wording.some(faults)
              + ".\nA column or a struct's field can be appended, and a number widened. Otherwise make columns agree with the table, or leave it out.");
    }
  }

  private static boolean fits(TableSettings settings, Column wanted, ColumnType found) {
    boolean spelledTime =
        wanted.name().equals(settings.eventTime()) && wanted.type().isTime() && found.isText();
    return found.equals(wanted.type()) || canBecome(found, wanted.type()) || spelledTime;
  }

  private static boolean canBecome(ColumnType found, ColumnType wanted) {
    return found.widensTo(wanted) || found.growsTo(wanted);
  }

  private static void checkStorable(TableSettings settings, RowShape shape) {
    shape.columns().forEach(column -> checkStorable(settings, shape.limits(), column));
  }

  /** Refuses a column that the format cannot store. Hive would fail only on the first INSERT. */
  static void checkStorable(TableSettings settings, StorageLimits limits, Column column) {
    Optional<String> objection = limits.objection(column);
    if (objection.isPresent()) {
      throw mismatch(settings, objection.get() + ".");
    }
  }

  public static Failure mismatch(TableSettings settings, String why) {
    return new Failure(ErrorCode.TABLE_MISMATCH, settings.name() + " does not fit: " + why);
  }
}
