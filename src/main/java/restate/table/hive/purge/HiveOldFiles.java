package restate.table.hive.purge;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.report.Remainder;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.OldFiles;
import restate.table.hive.client.TableDescription;
import restate.table.hive.core.HiveCompactor;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.load.FormerDirectFolders;
import restate.table.hive.sql.RejectsSql;
import restate.table.hive.sql.ScratchTable;

/** Hive's old files: orphaned ones, those in its trash, and an acid table's uncompacted ones. */
public record HiveOldFiles(HiveTable table) implements OldFiles {
  private static final Duration COMPACTION_WAIT = Duration.ofMinutes(5);
  private static final Pattern PERIOD = Pattern.compile("/process_time=([0-9]+)/");

  @Override
  public void deleteLeftovers() {
    StagingArea.deleteLeftovers(table);
    new FormerDirectFolders(table).deleteUnused();
    if (table.exists()) {
      table.dropStatements(ScratchTable.lastingPrefix(table.ledger())).forEach(table::execute);
    }
  }

  @Override
  public List<Remainder> clean(
      List<TableName> derived, Optional<Instant> lastReplaced, Cleaner cleaner) {
    List<String> folders = folders(derived);
    if (folders.isEmpty()) {
      return List.of();
    }
    OrphanedFiles orphans = new OrphanedFiles(cleaner, table.access().deleter());
    List<Remainder> remains = new ArrayList<>();
    boolean reached =
        canReach(
            () -> {
              orphans.cleanTable(
                  table.open(folders.get(0)).statExisting().location(),
                  table.partitions(Optional.empty()),
                  table.isAcid());
              folders.stream().skip(1).map(table::open).forEach(orphans::deleteWorkFolders);
            });
    if (!reached && hasHadFailedAttempts()) {
      remains.add(
          new Remainder(
              "Any file that a failed run has left below "
                  + Wording.printable(folders.get(0))
                  + ", where this user cannot look",
              "you run this as a user who can: restate erase --again --reason TEXT"));
    }
    Optional<Instant> until = visitTrash(folders, orphans::cleanAll, lastReplaced);
    if (until.isPresent()) {
      remains.add(
          new Remainder(
              "The replaced files that Hive has moved to its user's .Trash",
              until.get()
                  + " at the latest on HDFS. To clean them now, run this as that user: restate erase --again --reason TEXT"));
    }
    return remains;
  }

  @Override
  public Compactions requestCompactions(Set<PeriodId> periods) {
    List<Partition> partitions = new OldAcidFiles(table).toCompact(periods);
    return new Compactions(partitions, new HiveCompactor(table).requestUnlessBusy(partitions));
  }

  @Override
  public boolean await(Compactions requested, Duration timeout) {
    return new OldAcidFiles(table).await(requested, timeout);
  }

  @Override
  public List<String> findReplaced(Set<PeriodId> periods, List<TableName> derived) {
    Set<String> found = new LinkedHashSet<>();
    if (!new OldAcidFiles(table).toCompact(periods).isEmpty()) {
      found.add("the acid table has old files with clear values, until Hive has compacted them");
    }
    visitTrashOf(
            periods, derived, file -> found.add("Hive's trash has old files with clear values"))
        .ifPresent(found::add);
    return List.copyOf(found);
  }

  @Override
  public Optional<String> removeReplaced(Set<PeriodId> periods, List<TableName> derived) {
    Compactions requested = requestCompactions(periods);
    if (!requested.partitions().isEmpty() && !await(requested, COMPACTION_WAIT)) {
      return Optional.of(
          "Hive has not compacted its old files. To see why: restate query \"SHOW COMPACTIONS\"");
    }
    return visitTrashOf(periods, derived, Location::delete);
  }

  /** Visits the trash's files that may be of these periods. Returns a clause if it cannot. */
  private Optional<String> visitTrashOf(
      Set<PeriodId> periods, List<TableName> derived, Consumer<Location> visitor) {
    Optional<Instant> lastReplaced =
        periods.stream()
            .map(
                period ->
                    Lists.reverse(table.ledger().period(period).versions()).get(0).run().started())
            .max(Comparator.naturalOrder());
    Consumer<Location> files =
        folder ->
            Folders.tree(folder).stream()
                .filter(entry -> !entry.isFolder())
                .map(FileEntry::location)
                .filter(file -> mayBeOf(periods, file))
                .forEach(visitor);
    return visitTrash(folders(derived), files, lastReplaced)
        .map(
            until ->
                "the .Trash of Hive's user may have old files with clear values until "
                    + until
                    + ", and only that user can remove them sooner");
  }

  /** Visits the trash's copies of the folders. If it cannot, returns how long those may stay. */
  private Optional<Instant> visitTrash(
      List<String> folders, Consumer<Location> visitor, Optional<Instant> lastReplaced) {
    HiveTrash trash = new HiveTrash(table);
    return folders.isEmpty() || canReach(() -> trash.copiesOf(folders).forEach(visitor))
        ? Optional.empty()
        : lastReplaced.flatMap(trash::keepsUntil);
  }

  /**
   * Returns the table's folder, if it has one, and then those of its derived tables and rejects.
   */
  private List<String> folders(List<TableName> derived) {
    if (table.location().isEmpty()) {
      return List.of();
    }
    Stream<String> others =
        Stream.concat(
                derived.stream(),
                new RejectsSql(table.settings().name()).existing(table.session()).stream())
            .flatMap(name -> table.describe(name).stream())
            .map(TableDescription::location);
    return Stream.concat(table.location().stream(), others).toList();
  }

  private static boolean mayBeOf(Set<PeriodId> periods, Location file) {
    Matcher period = PERIOD.matcher(file.toString());
    return !period.find() || periods.contains(new PeriodId(period.group(1)));
  }

  private boolean hasHadFailedAttempts() {
    return table.ledger().scans().readAll(Entry.Intent.class).count()
        > table.ledger().scans().readAll(Entry.Commit.class).count();
  }

  private static boolean canReach(Runnable cleaning) {
    try {
      cleaning.run();
      return true;
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED && e.code() != ErrorCode.CONFIG) {
        throw e;
      }
      LoggerFactory.getLogger(HiveOldFiles.class).debug("A folder of Hive's is out of reach", e);
      return false;
    }
  }
}
