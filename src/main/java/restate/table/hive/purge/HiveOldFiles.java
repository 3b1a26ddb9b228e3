package restate.table.hive.purge;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.FormerVersions;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.report.Remainder;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.OldFiles;
import restate.table.files.SwapJournal;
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

  /** Acts on a table's folder or a copy of it, with a test for the paths of restate's files. */
  private interface FolderVisitor {
    void visit(Location folder, Predicate<String> isOwn);
  }

  @Override
  public void deleteLeftovers() {
    deleteUnfinishedFiles();
    UnwantedNames.erased(table).dropVacated();
  }

  @Override
  public List<Remainder> clean(
      List<TableName> derived, Optional<Instant> lastReplaced, Cleaner cleaner) {
    List<String> folders = folders(derived);
    if (folders.isEmpty()) {
      return List.of();
    }
    OrphanedFiles orphans = new OrphanedFiles(table, cleaner);
    UnwantedNames names = UnwantedNames.erased(table);
    List<Remainder> remains = new ArrayList<>();
    boolean reached =
        canReach(
            () -> {
              Location root = table.open(folders.get(0)).statExisting().location();
              Set<Partition> attached = table.partitions(Optional.empty());
              names.deleteIn(root, attached, new FileOwners(table)::isOwn);
              orphans.cleanTable(root, attached);
              folders.stream().skip(1).map(table::open).forEach(orphans::deleteWorkFolders);
            });
    if (!reached && (hasHadFailedAttempts() || (!names.isEmpty() && table.keepsDroppedFiles()))) {
      remains.add(
          new Remainder(
              "Any file or folder that an earlier run has left below "
                  + Wording.printable(folders.get(0))
                  + ", where this user cannot look",
              "you run this as a user who can: restate erase --again --reason TEXT"));
    }
    FolderVisitor trash =
        (copy, isOwn) -> {
          names.deleteIn(copy, Set.of(), isOwn);
          orphans.cleanAll(copy, isOwn);
        };
    Optional<Instant> until = visitTrash(folders, trash, lastReplaced);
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
  public List<String> findReplaced(FormerVersions former, List<TableName> derived) {
    Set<PeriodId> periods = former.periods();
    if (periods.isEmpty()) {
      return List.of();
    }
    Set<String> found = new LinkedHashSet<>();
    if (!new OldAcidFiles(table).toCompact(periods).isEmpty()) {
      found.add("the acid table has old files with clear values, until Hive has compacted them");
    }
    UnwantedNames names = UnwantedNames.unmasked(table);
    Runnable named = () -> found.add("a partition or folder is still named for a clear value");
    if (!names.vacated().isEmpty()) {
      named.run();
    }
    visitFoldersOf(
            names,
            periods,
            (root, isOwn) ->
                names
                    .leftIn(root, table.partitions(Optional.empty()), isOwn)
                    .forEach(any -> named.run()))
        .ifPresent(found::add);
    visitTrashOf(
            periods,
            derived,
            file -> found.add("Hive's trash has old files with clear values"),
            (copy, isOwn) -> names.leftIn(copy, Set.of(), isOwn).forEach(any -> named.run()))
        .ifPresent(found::add);
    return List.copyOf(found);
  }

  @Override
  public Optional<String> removeReplaced(FormerVersions former, List<TableName> derived) {
    Set<PeriodId> periods = former.periods();
    if (periods.isEmpty()) {
      return Optional.empty();
    }
    UnwantedNames names = UnwantedNames.unmasked(table);
    deleteUnfinishedFiles();
    names.dropVacated();
    Compactions requested = requestCompactions(periods);
    if (!requested.partitions().isEmpty() && !await(requested, COMPACTION_WAIT)) {
      return Optional.of(
          "Hive has not compacted its old files. To see why: restate query \"SHOW COMPACTIONS\"");
    }
    Optional<String> unreached =
        visitFoldersOf(
            names,
            periods,
            (root, isOwn) -> names.deleteIn(root, table.partitions(Optional.empty()), isOwn));
    return visitTrashOf(
            periods,
            derived,
            Location::delete,
            (copy, isOwn) -> names.deleteIn(copy, Set.of(), isOwn))
        .or(() -> unreached);
  }

  private void deleteUnfinishedFiles() {
    StagingArea.deleteLeftovers(table);
    new FormerDirectFolders(table).deleteUnused();
    if (table.exists()) {
      table.dropStatements(ScratchTable.lastingPrefix(table.ledger())).forEach(table::execute);
      canReach(() -> new SwapJournal(table.access()).deleteWorkFolders(table.folders().root()));
    }
  }

  /** Visits the table's folder, if a key is masked. Returns a clause if it must and cannot. */
  private Optional<String> visitFoldersOf(
      UnwantedNames names, Set<PeriodId> periods, FolderVisitor visitor) {
    Predicate<String> isOwn = path -> new FileOwners(table).isOwn(path) && mayBeOf(periods, path);
    return names.isEmpty()
            || canReach(
                () -> visitor.visit(table.folders().root().statExisting().location(), isOwn))
            || !table.keepsDroppedFiles()
        ? Optional.empty()
        : Optional.of(
            "the table's folder may have empty folders that are named for clear values, and this user cannot look there");
  }

  /**
   * Visits the trash's files that may be of these periods, and then their folder. Returns a clause
   * if it cannot.
   */
  private Optional<String> visitTrashOf(
      Set<PeriodId> periods,
      List<TableName> derived,
      Consumer<Location> visitor,
      FolderVisitor then) {
    Optional<Instant> lastReplaced =
        periods.stream()
            .map(
                period ->
                    Lists.reverse(table.ledger().period(period).versions()).get(0).run().started())
            .max(Comparator.naturalOrder());
    FolderVisitor files =
        (copy, isOwn) -> {
          Predicate<String> chosen = isOwn.and(path -> mayBeOf(periods, path));
          Folders.tree(copy).stream()
              .filter(entry -> !entry.isFolder())
              .map(FileEntry::location)
              .filter(file -> chosen.test(Folders.pathBelow(copy, file).orElse("")))
              .forEach(visitor);
          then.visit(copy, chosen);
        };
    return visitTrash(folders(derived), files, lastReplaced)
        .map(
            until ->
                "the .Trash of Hive's user may have old files with clear values until "
                    + until
                    + ", and only that user can remove them sooner");
  }

  /** Visits the trash's copies of the folders. If it cannot, returns how long those may stay. */
  private Optional<Instant> visitTrash(
      List<String> folders, FolderVisitor visitor, Optional<Instant> lastReplaced) {
    if (folders.isEmpty()) {
      return Optional.empty();
    }
    HiveTrash trash = new HiveTrash(table);
    // Where restate deletes the files itself, Hive drops only empty folders.
    boolean spared =
        table.schema().layout().hasOwnFiles() && table.shape().keys().columnKeys().isEmpty();
    Runnable visit =
        () -> {
          trash
              .copiesOf(folders.subList(0, spared ? 0 : 1))
              .forEach(copy -> visitor.visit(copy, new FileOwners(table)::isOwnInTrash));
          trash
              .copiesOf(folders.subList(1, folders.size()))
              .forEach(copy -> visitor.visit(copy, any -> true));
        };
    return canReach(visit) ? Optional.empty() : lastReplaced.flatMap(trash::keepsUntil);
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

  private static boolean mayBeOf(Set<PeriodId> periods, String path) {
    return FileOwners.folderPeriod(path)
        .filter(period -> period.matches("[0-9]+"))
        .map(period -> periods.contains(new PeriodId(period)))
        .orElse(true);
  }

  private boolean hasHadFailedAttempts() {
    return table.ledger().scans().readAll(Entry.Intent.class).count()
        > table.ledger().scans().readAll(Entry.Commit.class).count();
  }

  @CanIgnoreReturnValue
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
