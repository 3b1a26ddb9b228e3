package restate.table.hive.load;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.datafile.staging.StagingFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.Partition;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.Attempt;
import restate.table.PeriodReplacement;
import restate.table.StoredTable;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.sql.FolderProbe;
import restate.table.hive.sql.TableSql;

/** The {@code direct} route: the files that restate has written become the partitions. */
record DirectRoute(HiveTable table, DirectRouteFolders folders, StagingArea staging)
    implements LoadRoute {
  /** Analyzing a day also covers other periods, so it must replace this many statements to pay. */
  private static final int PERIODS_PER_DAY = 4;

  static DirectRoute of(HiveTable table, Attempt attempt) {
    StagingFiles.ForTable files =
        new StagingFiles.ForTable(
            DirectRouteFolders.fileName(attempt.id()),
            table.stored().map(StoredTable::properties).orElse(Map.of()));
    StagingArea staging = StagingArea.of(table, attempt, "", table.shape(), Optional.of(files));
    return new DirectRoute(table, new DirectRouteFolders(table), staging);
  }

  /** The files are checked later, once they have been moved under the table's folder. */
  @Override
  public void checkStaging() {
    if (table.keepsDroppedFiles()) {
      table.announce(staging.table().create());
    }
  }

  /** If a partition must stay readable, Hive replaces its file, under Hive's own lock. */
  @Override
  public List<String> loads(List<PeriodReplacement> replacements) {
    String folder =
        DirectRouteFolders.folder(table.location().orElse("<the table's folder>"), staging.id());
    SortedMap<Partition, String> added = new TreeMap<>();
    List<String> overwrites = new ArrayList<>();
    for (PeriodReplacement replacement : replacements) {
      Set<Partition> staying = replacement.overwritten();
      for (Partition partition : replacement.after().keySet()) {
        EventHour hour = partition.hour().orElseThrow();
        String own = folder + "/" + StagingFiles.partitionFolder(partition.period(), hour);
        if (staying.contains(partition)) {
          overwrites.add(table.sql().overwrite(partition, own));
        } else {
          added.put(partition, own);
        }
      }
    }
    return Stream.concat(table.sql().attach(added).stream(), overwrites.stream()).toList();
  }

  @Override
  public void compile(List<String> loads) {
    StagingFiles files = staging.files();
    if (!loads.isEmpty()) {
      Location placed =
          folders.place(staging.id(), staging.table().folder(), table.location().orElseThrow());
      staging.table().checkPlaced(table.session(), placed, files.files().size(), files.bytes());
      if (FolderRights.haveTwoOwners(placed, sharedFolder())) {
        new FolderProbe(table.session(), table.sql().name()).checkServerMayWriteIn(placed.uri());
        Folders.removeEmpty(placed);
      }
    }
    if (table.keepsDroppedFiles()) {
      staging.attachEmpty();
    }
    // The first statement attaches and the last overwrites, and each needs its own privileges.
    if (!loads.isEmpty()) {
      Stream.of(loads.get(0), Iterables.getLast(loads))
          .distinct()
          .map(TableSql::explain)
          .forEach(table.session()::execute);
    }
  }

  @Override
  public Location sharedFolder() {
    return table.open(table.location().orElseThrow());
  }

  @Override
  public void finish(List<PeriodReplacement> replacements, long written) {
    folders.handOver(staging.id());
  }

  @Override
  public void analyze(List<PeriodReplacement> replacements) {
    try {
      analyses(PeriodReplacement.filled(replacements)).forEach(table::execute);
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_FAILED) {
        throw e;
      }
      String warning = "Hive has no true row counts of the new partitions for query planners. ";
      table.report().warn(warning + e.getMessage());
    }
  }

  /**
   * Refreshes statistics, by period or, in a backfill, by event day. An attached partition has no
   * row count, and an overwritten one has the old.
   */
  private List<String> analyses(List<Partition> partitions) {
    TableSql sql = table.sql();
    List<String> byPeriod =
        partitions.stream().map(Partition::period).distinct().map(TableSql::periodSpec).toList();
    List<String> byDay = partitions.stream().map(sql::daySpec).distinct().toList();
    List<String> specs = byDay.size() * PERIODS_PER_DAY <= byPeriod.size() ? byDay : byPeriod;
    return specs.stream()
        .map(spec -> sql.template("direct/analyze-partitions").with("partitions", spec).render())
        .toList();
  }
}
