package restate.table.iceberg.scan;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import restate.datafile.iceberg.IcebergNames;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.table.files.PartitionRows;
import restate.table.iceberg.catalog.CatalogErrors;
import restate.table.iceberg.schema.EarlierFiles;

/** Finds and reads the files of a table's current snapshot, by period and event hour. */
public record SnapshotReader(Table table, RowShape shape) {
  private static final Column PERIOD = new Column(PartitionKeys.PROCESS_TIME, ColumnType.STRING);

  public ScanFilters filters() {
    return new ScanFilters(table.schema(), shape);
  }

  public FileBounds bounds(FileScanTask task) {
    return new FileBounds(table.schema(), task.file());
  }

  /** Visits the files that may have such rows, in any order. */
  public void forEachFile(Expression filter, Consumer<FileScanTask> action) {
    List<String> measured =
        Stream.of(shape.eventTime(), PERIOD.name())
            .flatMap(name -> IcebergNames.find(table.schema(), name).stream())
            .map(Types.NestedField::name)
            .toList();
    TableScan scan =
        table
            .newScan()
            .caseSensitive(false)
            .filter(filter)
            .includeColumnStats(measured)
            .ignoreResiduals();
    boolean needsPeriod = filters().needsPeriod(filter);
    CatalogErrors.attempt(
        "list the files of " + table.name(),
        () -> {
          try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
            CloseableIterable.filter(tasks, task -> !needsPeriod || !lacksPeriod(task))
                .forEach(action);
          }
          return scan;
        });
  }

  /** Lists the files that may have such rows, by path. */
  public List<FileScanTask> files(Expression filter) {
    List<FileScanTask> files = new ArrayList<>();
    forEachFile(filter, files::add);
    files.sort(Comparator.comparing(task -> task.file().location()));
    return files;
  }

  /**
   * Returns the process times of a file's live rows. The empty one stands for rows that have none.
   */
  public Set<String> periodsIn(FileScanTask task) {
    Set<String> found = new HashSet<>(knownPeriods(task).keySet());
    if (!found.isEmpty()) {
      return found;
    }
    new FileRows(table)
        .read(
            task,
            List.of(PERIOD),
            rows -> rows.forEachRun(0, (name, run) -> found.add(Strings.nullToEmpty(name))));
    return found;
  }

  /** Counts a file's live rows. The period is empty for rows that have none. */
  public Map<PeriodHour, Long> count(FileScanTask task) {
    return count(task, any -> true);
  }

  /** Counts those of the chosen periods. */
  public Map<PeriodHour, Long> count(FileScanTask task, Predicate<String> periods) {
    Optional<EventHour> hour = bounds(task).hour(shape);
    Map<String, Long> known = hour.isPresent() ? knownPeriods(task) : Map.of();
    Map<PeriodHour, Long> counts = new HashMap<>();
    if (known.isEmpty()) {
      read(
          task,
          List.of(),
          periods,
          place -> rows -> counts.merge(place, (long) rows.size(), Long::sum));
    } else {
      Maps.filterKeys(known, periods::test)
          .forEach(
              (period, rows) ->
                  counts.put(shape.hourOf(hour.orElseThrow().keys(), "", period), rows));
    }
    return counts;
  }

  /**
   * Passes on a file's rows of the chosen periods.
   *
   * @param columns what the rows start with
   */
  public void read(
      FileScanTask task,
      List<Column> columns,
      Predicate<String> periods,
      Function<PeriodHour, RowSink> sinks) {
    Optional<String> period = bounds(task).period();
    Set<String> known = period.map(Set::of).orElseGet(() -> knownPeriods(task).keySet());
    if (!known.isEmpty() && known.stream().noneMatch(periods)) {
      return;
    }
    Optional<Partition> hour =
        bounds(task).hour(shape).map(one -> shape.keys().partition(one.digits(), ""));
    List<Column> read = new ArrayList<>(columns);
    Column time = shape.columns().get(shape.indexOf(shape.eventTime()));
    if (hour.isEmpty() && !read.contains(time)) {
      read.add(time);
    }
    PartitionRows sorted =
        new PartitionRows(
            new RowShape(read, time.name(), shape.grain(), shape.limits()), hour, sinks);
    int periodColumn = read.size();
    read.add(PERIOD);
    new FileRows(table)
        .read(
            task,
            read,
            rows ->
                rows.forEachRun(
                    periodColumn,
                    (name, run) -> {
                      if (periods.test(Strings.nullToEmpty(name))) {
                        sorted.accept(Strings.nullToEmpty(name), run);
                      }
                    }));
  }

  /** Returns each period's live rows, or none if only reading them would tell. */
  private Map<String, Long> knownPeriods(FileScanTask task) {
    if (!task.deletes().isEmpty()) {
      return Map.of();
    }
    return (lacksPeriod(task) ? Optional.of("") : bounds(task).period())
        .map(only -> Map.of(only, task.file().recordCount()))
        .orElseGet(() -> new FileRows(table).periodsInFooter(task));
  }

  /** Returns true if the file was written before the table had {@code process_time}. */
  private boolean lacksPeriod(FileScanTask task) {
    return IcebergNames.find(table.schema(), PERIOD.name())
        .map(period -> EarlierFiles.of(table).contains(task.file(), period))
        .orElse(true);
  }
}
