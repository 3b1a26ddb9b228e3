package restate.extension.delta;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.privacy.FormerValues;
import restate.commit.Run;
import restate.config.Address;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.Purgeable;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.TableFolders;

/**
 * Takes the former values of some periods out of the Delta copy's history, once its newest version
 * has none. The old files go as in a VACUUM. A file's least and greatest values are data too, so a
 * log that has those of a column other than the event time loses its older versions.
 */
record DeltaPurge(Run run, Location folder) {
  /**
   * The caller first adds a {@link DeltaLog#commitWithoutCheckpoint} if {@link
   * LogHistory#newestQuotesRemovedFiles}.
   */
  void perform(Set<PeriodId> periods) {
    DeltaLog log = new DeltaLog(folder);
    LogHistory history = new LogHistory(log);
    Set<String> live = log.files().stream().map(DeltaFile::path).collect(toSet());
    Predicate<String> goes =
        path ->
            !live.contains(path)
                && (!DeltaFile.isOwn(path) || mayHaveValues(DeltaFile.periodOf(path), periods));
    Set<String> harmless =
        run.ledger().readSpecs().map(ReadSpec::eventTime).collect(toCollection(HashSet::new));
    run.ledger().erasures().values().forEach(values -> harmless.remove(values.column()));
    Set<String> logged = new HashSet<>();
    Set<String> bounded = new HashSet<>();
    history.forEach(
        action -> {
          if (goes.test(action.path())) {
            logged.add(action.path());
            action.statistics().ifPresent(json -> bounded.addAll(boundedColumns(json)));
          }
        });
    FencedDeleter deleter = run.deleter();
    SortedMap<String, FileEntry> files = new ParallelLister(folder).files();
    run.checkLock();
    files.forEach(
        (path, file) -> {
          if (logged.contains(path)) {
            file.location().delete();
          } else if (DeltaFile.isOwn(path) && goes.test(path)) {
            // No commit has this name, so a later run may use it.
            deleter.delete(file.location());
          }
        });
    if (!harmless.containsAll(bounded)) {
      history.trim(deleter);
    }
    history.deleteDrafts(deleter);
    run.deleteLeftovers(folder, entry -> entry.name().startsWith(CopyWriter.FOLDER));
  }

  /** Returns the copies, present or former, whose files may have these clear values. */
  static List<Discrepancy> findClear(TableFolders folders, Ledger ledger, FormerValues values) {
    Optional<String> followed =
        DeltaSettings.of(folders.settings()).map(copy -> copy.location().toString());
    List<Discrepancy> found = new ArrayList<>();
    for (String location : DeltaState.ofEveryCopy(ledger).keySet()) {
      boolean isFollowed = followed.equals(Optional.of(location));
      if (hasFilesOf(
          values.periods(), folders.storage().open(Address.ofUri(location)), isFollowed)) {
        found.add(
            Discrepancy.of(
                "the Delta copy in "
                    + Wording.printable(location)
                    + " has old files with clear values of "
                    + Wording.some(values.columns()),
                (isFollowed ? "" : "delete it, or put it back into the configuration, and then: ")
                    + Purgeable.REMEDY));
      }
    }
    return found;
  }

  /**
   * The live files of a copy that is followed do not count, since they are as clean as the table.
   */
  private static boolean hasFilesOf(Set<PeriodId> periods, Location folder, boolean isFollowed) {
    if (!folder.exists()) {
      return false;
    }
    Set<String> paths = new ParallelLister(folder).files().keySet();
    if (isFollowed) {
      new DeltaLog(folder).files().forEach(live -> paths.remove(live.path()));
    }
    return paths.stream()
        .filter(DeltaFile::isOwn)
        .map(DeltaFile::periodOf)
        .anyMatch(periods::contains);
  }

  /** Returns true if the period is among these, or the archive lacks one of its versions. */
  private boolean mayHaveValues(PeriodId period, Set<PeriodId> periods) {
    return periods.contains(period) || !run.ledger().hasEveryVersionOf(period);
  }

  private List<String> boundedColumns(String statistics) {
    JsonNode json = folder.attempt("read the Delta log in", () -> Json.MAPPER.readTree(statistics));
    return Stream.of("minValues", "maxValues")
        .flatMap(bound -> json.path(bound).propertyStream())
        .map(Map.Entry::getKey)
        .toList();
  }
}
