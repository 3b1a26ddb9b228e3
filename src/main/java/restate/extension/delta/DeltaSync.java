package restate.extension.delta;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.delta.kernel.types.StructType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.report.Progress;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.EventTable;

/** Makes the one commit that brings the Delta table up to date with the ledger. */
final class DeltaSync {
  private static final String RETENTION = "delta.deletedFileRetentionDuration";

  private final Run run;
  private final Ledger ledger;
  private final EventTable table;
  private final DeltaSettings settings;
  private final Location folder;
  private final DeltaLog log;
  private final String id;
  private final List<DeltaResult.Finding> findings = new ArrayList<>();

  DeltaSync(Run run, DeltaSettings settings) {

    this.run = run;
    this.ledger = run.ledger();
    this.table = run.table();
    this.settings = settings;
    this.folder = run.folders().storage().open(settings.location());
    this.log = new DeltaLog(folder);
    this.id = ledger.id().orElseThrow();
  }

  void perform(DeltaFollower.Task task) {
    boolean inspects = mustInspectFiles(task);
    DeltaState state = claim(task);
    run.unlessDryRun(() -> dropLeftoverTables(state, task));
    // In a dry run, Hive's description lacks the columns that the run would have added.
    RowShape shape =
        table.definition().isClaimed() ? table.shape() : table.definition().storedShape();
    StructType schema = DeltaComparison.schema(shape, log);
    DeltaComparison comparison = compare(state, schema, inspects);
    SortedMap<PeriodHour, Long> wanted = comparison.partitions(comparison.periods().keySet());
    boolean purges = willPurge(state, task);
    boolean commits =
        (purges && new LogHistory(log).newestQuotesRemovedFiles())
            || !wanted.isEmpty()
            || !comparison.removed().isEmpty()
            || !log.schema().equals(Optional.of(schema))
            || !log.properties().entrySet().containsAll(properties(schema).entrySet());
    long version = log.version();
    List<DeltaFile> written = List.of();
    if (commits && !run.report().isDryRun()) {
      log.transaction(id).ifPresent(run::numberAfter);
      state.beginning(version, run.stamp().number()).recordIn(run);
      written = wanted.isEmpty() ? List.of() : write(schema, wanted, comparison);
      version = commit(schema, written, comparison.removed(), purges);
      recordSync(version, run.stamp().number(), ledger.cutoffs().table());
    } else if (!run.report().isDryRun()
        && (!state.isUpToDate(ledger) || state.version() != version)) {
      recordSync(version, run.stamp().number(), ledger.cutoffs().table());
    }
    run.unlessDryRun(this::purge);
    boolean deletes = task == DeltaFollower.Task.EXPIRE || task.repairs();
    DeltaResult result =
        new DeltaResult(
            version,
            commits,
            List.copyOf(comparison.periods().keySet()),
            written.size(),
            comparison.removed().size(),
            deletes ? deleteUnreferencedFiles(task) : 0,
            findings);
    run.report().put(result.section(run.report().isDryRun()));
  }

  /** A later attempt may have replaced the files of a commit that nobody has recorded. */
  private boolean mustInspectFiles(DeltaFollower.Task task) {
    return task.repairs() || DeltaState.of(ledger, settings).version() < log.version();
  }

  private void dropLeftoverTables(DeltaState state, DeltaFollower.Task task) {
    if (state.begun() != null || task.repairs()) {
      table.sqlEngine().ifPresent(sql -> CopyWriter.dropLeftoverTables(run, sql));
    }
  }

  private boolean willPurge(DeltaState state, DeltaFollower.Task task) {
    return task == DeltaFollower.Task.PURGE || state.erasures() < ledger.erasures().count();
  }

  private void purge() {
    DeltaState state = DeltaState.of(ledger, settings);
    if (state.erasures() < ledger.erasures().count()) {
      new DeltaPurge(run, folder).perform(ledger.erasures().periodsAfter(state.erasures()));
      state.cleanedOf(ledger.erasures().count()).recordIn(run);
    }
  }

  /** Checks ownership, records any commit that a crash left unrecorded, and returns the state. */
  private DeltaState claim(DeltaFollower.Task task) {
    DeltaState state = DeltaState.of(ledger, settings);
    new DeltaOwnership(run, folder, log, state).check(task);
    if (DeltaOwnership.isOwn(log, state, id) && log.version() > state.version()) {
      run.unlessDryRun(
          () -> recordSync(log.version(), log.transaction(id).orElseThrow(), state.floor()));
    }
    return DeltaState.of(ledger, settings);
  }

  private DeltaComparison compare(DeltaState state, StructType schema, boolean inspects) {
    List<DeltaFile> files = log.files();
    Set<String> damaged = inspects ? inspect(files) : Set.of();
    // With another ledger, or a restored backup of this one, a version's number may stand for other
    // rows.
    boolean usable =
        log.schema().filter(old -> DeltaComparison.serves(old, schema)).isPresent()
            && id.equals(log.properties().get(DeltaOwnership.OWNER))
            && log.transaction(id)
                .filter(last -> last <= state.run() || last.equals(state.begun()))
                .isPresent();
    return new DeltaComparison(ledger, files, file -> usable && !damaged.contains(file.path()));
  }

  private Map<String, String> properties(StructType schema) {
    Map<String, String> properties =
        new HashMap<>(BoundedColumns.ofCopy(schema, run.settings().eventTime()));
    properties.put(DeltaOwnership.OWNER, id);
    properties.put(RETENTION, "interval " + settings.keep().toSeconds() + " seconds");
    return properties;
  }

  private Set<String> inspect(List<DeltaFile> files) {
    Map<String, String> damaged =
        DeltaComparison.damaged(files, new ParallelLister(folder).files());
    damaged.forEach((path, fault) -> findings.add(new DeltaResult.Finding(path, fault)));
    return damaged.keySet();
  }

  /**
   * Writes the partitions and moves their files into place. An existing file with the same name is
   * from an attempt that never committed, so it is replaced.
   */
  private List<DeltaFile> write(
      StructType schema, SortedMap<PeriodHour, Long> wanted, DeltaComparison comparison) {
    Grain grain = ledger.grain();
    List<DeltaFile> files = new ArrayList<>();
    try (CopyWriter writer = new CopyWriter(run, folder, schema)) {
      run.progress().step(Progress.Step.INTENT, DeltaFollower.SUBJECT);
      CopyWriter.deleteLeftovers(run, folder);
      Map<PeriodHour, CopyWriter.Written> drafts = writer.write(wanted);
      if (new DeltaLog(folder).version() != log.version()) {
        throw log.conflict(null);
      }
      drafts.forEach(
          (partition, written) -> {
            PeriodId period = new PeriodId(partition.period());
            int version = requireNonNull(comparison.periods().get(period)).version();
            String path = DeltaFile.path(partition, grain, version, log.version() + 1, 0);
            files.add(move(written, path, DeltaFile.keys(partition, grain)));
          });
    }
    return files;
  }

  private DeltaFile move(CopyWriter.Written written, String path, Map<String, String> keys) {
    Location place = folder.child(path);
    place.parent().makeFolder();
    run.checkLock();
    while (!written.file().location().renameUnlessTaken(place)) {
      run.deleter().delete(place);
    }
    return written.footer().describe(path, keys, written.file());
  }

  private long commit(
      StructType schema, List<DeltaFile> added, Set<String> removed, boolean purges) {
    run.progress().step(Progress.Step.COMMIT, DeltaFollower.SUBJECT);
    run.checkLock();
    DeltaLog.Commit commit =
        new DeltaLog.Commit(
            schema,
            PartitionKeys.of(ledger.grain()),
            properties(schema),
            Optional.of(Map.entry(id, run.stamp().number())),
            added,
            removed,
            run.platform().clock().instant());
    long version = purges ? log.commitWithoutCheckpoint(commit).getVersion() : log.commit(commit);
    run.progress().step(Progress.Step.COMMIT, DeltaFollower.SUBJECT + " version " + version);
    return version;
  }

  /** Records that this Delta version shows the table as that run left it. */
  private void recordSync(long deltaVersion, long byRun, @Nullable EventHour cutoff) {
    Map<String, String> properties =
        Map.of("restate.delta.location", folder.uri(), "restate.delta.version", "" + deltaVersion);
    table.definition().setProperties(properties);
    DeltaState old = DeltaState.of(ledger, settings);
    new DeltaState(old.location(), deltaVersion, byRun, cutoff, null, old.erasures()).recordIn(run);
  }

  /**
   * Deletes restate's files that no retained version needs, and returns how many there were. Other
   * writers' files stay.
   */
  private long deleteUnreferencedFiles(DeltaFollower.Task task) {
    DeltaLog now = new DeltaLog(folder);
    Map<String, Instant> removals = new LogHistory(now).removals();
    Instant due = run.platform().clock().instant().minus(settings.keep());
    Map<String, FileEntry> unlisted = new ParallelLister(folder).files();
    now.files().forEach(file -> unlisted.remove(file.path()));
    Maps.filterValues(removals, time -> task.repairs() || time.isAfter(due))
        .keySet()
        .forEach(unlisted::remove);
    if (task.repairs()) {
      for (String path : unlisted.keySet()) {
        String stays = DeltaFile.isOwn(path) ? "" : ", and not restate's, so it stays";
        findings.add(new DeltaResult.Finding(path, "in no version" + stays));
      }
    }
    Map<String, FileEntry> own = Maps.filterKeys(unlisted, DeltaFile::isOwn);
    run.unlessDryRun(() -> delete(own, removals.keySet()));
    return own.size();
  }

  private void delete(Map<String, FileEntry> files, Set<String> logged) {
    run.checkLock();
    files.forEach(
        (path, file) -> {
          if (logged.contains(path)) {
            file.location().delete();
          } else {
            // No commit has this name, so a later run may use it.
            run.deleter().delete(file.location());
          }
        });
    files.values().stream()
        .map(file -> file.location().parent())
        .distinct()
        .forEach(parent -> Folders.removeEmptyBelow(folder, parent));
  }
}
