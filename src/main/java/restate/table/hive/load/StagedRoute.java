package restate.table.hive.load;

import java.util.List;
import java.util.Map;
import restate.datafile.staging.StagingFiles;
import restate.model.EventHour;
import restate.sql.Quoting;
import restate.table.PeriodReplacement;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.sql.TableSql;

/** The {@code staged} route: Hive inserts from the files that restate has written. */
public record StagedRoute(HiveTable table, StagingArea staging) implements LoadRoute {
  /** With fewer rows, the statement's extra steps would take longer than they save. */
  private static final long ROWS_OF_A_BUSY_DAY = 250_000;

  private static final int MOST_BUSY_DAYS = 8;

  @Override
  public void checkStaging() {
    staging.attach();
  }

  @Override
  public List<String> loads(List<PeriodReplacement> replacements) {
    if (staging.files().sharesHours()) {
      return PartitionRanges.forInserts(replacements, table).stream()
          .map(
              chosen ->
                  table
                      .sql()
                      .insert(
                          Quoting.name(staging.table().name()), staging.table().values(), chosen))
          .toList();
    }
    StagedInsertSql sql = new StagedInsertSql(table.sql(), staging.table());
    return staging.files().inserts().stream()
        .map(files -> sql.insert(files, busyDays(files)))
        .toList();
  }

  @Override
  public void compile(List<String> loads) {
    loads.stream().limit(1).map(TableSql::explain).forEach(table::execute);
    // The server itself may share this machine's disk while its tasks do not.
    if (staging.table().folder().onDisk().isPresent()
        && table.location().filter(uri -> !uri.startsWith("file:")).isPresent()) {
      staging.table().checkTasksRead(table.session(), staging.files().rows());
    }
  }

  @Override
  public void finish(List<PeriodReplacement> replacements, long written) {
    new OverwriteProof(table, staging.table().folder(), replacements).check(written);
  }

  private List<EventHour> busyDays(StagingFiles.Range files) {
    return staging.files().rowsByDay(files).entrySet().stream()
        .filter(day -> day.getValue() >= ROWS_OF_A_BUSY_DAY && table.traits().mixesInserts())
        .map(Map.Entry::getKey)
        .limit(MOST_BUSY_DAYS)
        .toList();
  }
}
