package restate.table.hive.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import restate.datafile.staging.StagedFile;
import restate.datafile.staging.StagingFiles;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.storage.Location;
import restate.table.PeriodReplacement;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.Layout;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.sql.TableSql;

/** The {@code staged} route: Hive inserts from the files that restate has written. */
final class StagedRoute implements LoadRoute {
  /** With fewer rows, the statement's extra steps would take longer than they save. */
  private static final long ROWS_OF_A_BUSY_DAY = 250_000;

  private static final int MOST_BUSY_DAYS = 8;
  private static final int DAY_KEYS = PartitionKeys.ofEventTime(Grain.DAY).size();

  private final HiveTable table;
  private final StagingArea staging;
  private List<String> loads = List.of();

  private record Staged(PeriodId period, String eventKey) {}

  StagedRoute(HiveTable table, StagingArea staging) {
    this.table = table;
    this.staging = staging;
  }

  @Override
  public StagingArea staging() {
    return staging;
  }

  @Override
  public Location sharedFolder() {
    return staging.table().folder();
  }

  @Override
  public void checkStaging() {
    staging.attach();
  }

  @Override
  public List<StatementChange.Step> prepare(List<PeriodReplacement> replacements) {
    Layout.Plan plan = table.layout().plan(replacements, () -> inserts(replacements), staging);
    loads = plan.loads();
    table.unlessDryRun(this::compile);
    return plan.steps();
  }

  @Override
  public void finish(List<PeriodReplacement> replacements, StatementChange sent) {
    new OverwriteProof(table, staging, replacements).check(sent.rowsWrittenBy(loads));
  }

  private List<String> inserts(List<PeriodReplacement> replacements) {
    if (!staging.files().sharesPartitions()) {
      return staging.files().inserts().stream().map(this::insertFiles).toList();
    }
    // A partition's rows are not in one file, so they are chosen by their keys.
    List<Staged> partitions = new ArrayList<>();
    for (PeriodReplacement one : replacements) {
      staging
          .files()
          .eventKeys(one.period())
          .forEach(key -> partitions.add(new Staged(one.period(), key)));
    }
    return Lists.partition(partitions, table.traits().partitionsPerInsert()).stream()
        .map(some -> table.sql().insert(staging.table(), inRanges(some)))
        .toList();
  }

  private void compile() {
    loads.stream().limit(1).map(TableSql::explain).forEach(table::execute);
    // The server itself may share this machine's disk while its tasks do not.
    if (staging.table().folder().onDisk().isPresent()
        && table.location().filter(uri -> !uri.startsWith("file:")).isPresent()) {
      staging.table().checkTasksRead(table.session(), staging.files().rows());
    }
  }

  /** Each busy day gets an INSERT of its own within the statement, which is faster. */
  private String insertFiles(StagingFiles.Range files) {
    String chosen = TableSql.inFiles(files.first(), files.last());
    List<EventHour> days = busyDays(files);
    if (days.isEmpty()) {
      return table.sql().insert(staging.table(), chosen);
    }
    return template("load/insert-by-day", chosen)
        .with("days", days.stream().map(day -> insertDay(chosen, day)).collect(joining("\n")))
        .with("key_values", table.sql().keys().values("event_key", List.of()))
        .with("day_keys", Quoting.list(Lists.transform(days, EventHour::digits)))
        .render();
  }

  private String insertDay(String chosen, EventHour day) {
    List<String> keys = new ArrayList<>(PartitionKeys.of(table.shape().grain()));
    for (int key = 0; key < DAY_KEYS; key++) {
      keys.set(key, keys.get(key) + "=" + Quoting.literal(day.keys().get(key)));
    }
    return template("load/insert-day", chosen)
        .with("keys", String.join(", ", keys))
        .with("key_values", table.shape().grain() == Grain.HOUR ? "substr(event_key, 9, 2), " : "")
        .with("day_key", Quoting.literal(day.digits()))
        .render();
  }

  private Template template(String name, String chosen) {
    return table
        .sql()
        .template(name)
        .with("staging", Quoting.name(staging.table().name()))
        .with("values", String.join(", ", staging.table().values()))
        .with("chosen", chosen);
  }

  /** Returns the condition for these partitions, which must be consecutive within each period. */
  private static String inRanges(List<Staged> partitions) {
    return partitions.stream()
        .collect(groupingBy(Staged::period, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(StagedRoute::inRange)
        .collect(joining("\n  OR "));
  }

  private static String inRange(List<Staged> ofOnePeriod) {
    return Template.named("load/partition-range")
        .with("period", Quoting.literal(ofOnePeriod.get(0).period().digits()))
        .with("first", Quoting.literal(ofOnePeriod.get(0).eventKey()))
        .with("last", Quoting.literal(ofOnePeriod.get(ofOnePeriod.size() - 1).eventKey()))
        .render();
  }

  private List<EventHour> busyDays(StagingFiles.Range files) {
    if (!table.shape().hasUsualKeys()) {
      return List.of();
    }
    SortedMap<EventHour, Long> days = new TreeMap<>();
    for (StagedFile file : staging.files().files()) {
      if (file.number() >= files.first() && file.number() <= files.last()) {
        file.rows()
            .forEach(
                (key, rows) ->
                    days.merge(
                        new EventHour(key.substring(0, Grain.DAY.digits())), rows, Long::sum));
      }
    }
    return days.entrySet().stream()
        .filter(day -> day.getValue() >= ROWS_OF_A_BUSY_DAY && table.traits().mixesInserts())
        .map(Map.Entry::getKey)
        .limit(MOST_BUSY_DAYS)
        .toList();
  }
}
