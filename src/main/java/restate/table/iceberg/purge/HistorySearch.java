package restate.table.iceberg.purge;

import com.google.common.collect.Comparators;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import restate.error.Pause;
import restate.storage.Workers;

/**
 * Finds the snapshots and manifests of one state of a table that keep unwanted values. The files of
 * the current snapshot do not count, as no expiry would remove them. Each manifest is read once,
 * however many snapshots have it.
 */
final class HistorySearch {
  private final Table table;
  private final FileSearch search;
  private final Set<String> live = new HashSet<>();
  private final Set<String> needed = new HashSet<>();
  private final Set<String> removed = new HashSet<>();
  private final Map<String, Trace> manifests = new HashMap<>();
  private final Map<Long, Trace> snapshots = new LinkedHashMap<>();

  /** How much of an unwanted value something keeps. */
  enum Trace {
    NONE,

    /**
     * It has the entry of a removed file that may have had a value, whose bounds may be a part of
     * that.
     */
    MENTION,
    VALUE
  }

  HistorySearch(Table table, FileSearch search) {
    this(table, search, table.currentSnapshot());
  }

  /**
   * With no snapshot to pass over, it finds what will count once the values have left the current
   * one.
   */
  HistorySearch(Table table, FileSearch search, @Nullable Snapshot current) {
    this.table = table;
    this.search = search;
    for (ManifestFile manifest :
        current == null ? List.<ManifestFile>of() : current.allManifests(table.io())) {
      entriesOf(manifest).stream()
          .filter(entry -> !entry.isRemoved())
          .forEach(entry -> live.add(entry.path()));
    }
    table
        .snapshots()
        .forEach(snapshot -> snapshots.put(snapshot.snapshotId(), searchSnapshot(snapshot)));
    needed.addAll(ReachableFileUtil.statisticsFilesLocations(table));
  }

  Trace traceOf(Snapshot snapshot) {
    return snapshots.computeIfAbsent(snapshot.snapshotId(), any -> searchSnapshot(snapshot));
  }

  Trace traceOf(ManifestFile manifest) {
    Trace trace = manifests.get(manifest.path());
    if (trace == null) {
      List<ManifestRecords.FileRecord> entries = entriesOf(manifest);
      needed.add(manifest.path());
      entries.forEach(entry -> (entry.isRemoved() ? removed : needed).add(entry.path()));
      List<ManifestRecords.FileRecord> old =
          entries.stream().filter(entry -> !live.contains(entry.path())).toList();
      trace = Workers.map(old, this::traceOf).stream().reduce(Trace.NONE, Comparators::max);
      manifests.put(manifest.path(), trace);
    }
    return trace;
  }

  /** Returns the paths of all the files that some snapshot needs. */
  Set<String> needed() {
    return needed;
  }

  /** Returns the paths of the files that a manifest lists as removed. */
  Set<String> removed() {
    return removed;
  }

  /** An old snapshot that has lost a manifest cannot be read, and so may as well go. */
  private Trace searchSnapshot(Snapshot snapshot) {
    Trace trace = search.fields().isInSummary(snapshot) ? Trace.VALUE : Trace.NONE;
    Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(needed::add);
    List<ManifestFile> all = List.of();
    try {
      all = snapshot.allManifests(table.io());
    } catch (NotFoundException e) {
      trace = Comparators.max(trace, Trace.MENTION);
    }
    for (ManifestFile manifest : all) {
      try {
        trace = Comparators.max(trace, traceOf(manifest));
      } catch (NotFoundException e) {
        trace = Comparators.max(trace, Trace.MENTION);
      }
    }
    return trace;
  }

  private Trace traceOf(ManifestRecords.FileRecord entry) {
    if (entry.isNamed()) {
      return Trace.VALUE;
    }
    FileSearch.Verdict verdict = search.verdict(entry.path());
    if (verdict != FileSearch.Verdict.CLEAN && entry.isBounded()) {
      return Trace.VALUE;
    }
    if (verdict.mayHaveValue()) {
      return entry.isRemoved() ? Trace.MENTION : Trace.VALUE;
    }
    return verdict == FileSearch.Verdict.MISSING && entry.isCut() ? Trace.MENTION : Trace.NONE;
  }

  private List<ManifestRecords.FileRecord> entriesOf(ManifestFile manifest) {
    Pause.checkInterrupted();
    return search.manifests().read(table.io().newInputFile(manifest));
  }
}
