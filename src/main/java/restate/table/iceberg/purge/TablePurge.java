package restate.table.iceberg.purge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import restate.error.Wording;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Remainder;
import restate.storage.Location;
import restate.table.iceberg.catalog.CatalogErrors;
import restate.table.iceberg.commit.Committer;
import restate.table.iceberg.commit.ExpiredFiles;
import restate.table.iceberg.commit.SnapshotRetention;
import restate.table.iceberg.commit.TableAttempt;

/**
 * Takes unwanted values out of all that one table keeps beside its live rows. One commit rewrites
 * the files and manifests that hide a value, and drops the snapshots that have one. Their files,
 * and orphaned ones, go after it. Each step finds its own work, so a later run can repeat them all.
 */
final class TablePurge {
  private final Committer committer;
  private final TableName name;
  private final RowShape shape;
  private final FileSearch search;
  private final HiddenValueSearch hidden;
  private final Set<String> known = new HashSet<>();

  TablePurge(Committer committer, TableName name, RowShape shape, PurgeTarget target) {
    this.committer = committer;
    this.name = name;
    this.shape = shape;
    this.search = new FileSearch(load(), target);
    this.hidden = new HiddenValueSearch(search);
  }

  /**
   * Removes what it may, and returns what stays. No earlier attempt may still be able to commit.
   */
  List<Remainder> perform() {
    return CatalogErrors.attempt(
        "purge the history of " + name,
        () -> {
          if (needsCommit(load())) {
            commit();
          }
          new ExpiredFiles(committer).delete();
          return review(true);
        });
  }

  /** Returns where the values are, and changes nothing. */
  List<Remainder> find() {
    return CatalogErrors.attempt("search the history of " + name, () -> review(false));
  }

  /** Returns what would keep the values if they were now taken out of the rows. */
  List<Remainder> foresee() {
    Table table = load();
    boolean mayDelete = SnapshotRetention.allowsDeletion(table);
    return mayDelete && SnapshotHolders.of(table).isEmpty()
        ? List.of()
        : CatalogErrors.attempt(
            "search the history of " + name,
            () -> inSnapshots(table, new HistorySearch(table, search, null), !mayDelete));
  }

  private boolean needsCommit(Table table) throws IOException {
    HistorySearch history = searchHistory(table);
    Snapshot current = table.currentSnapshot();
    return !hidden.find(table).isEmpty()
        || (current != null && history.traceOf(current) != HistorySearch.Trace.NONE)
        || (SnapshotRetention.allowsDeletion(table)
            && !(droppable(table, history).isEmpty() && statistics(table).isEmpty()));
  }

  private void commit() {
    AtomicReference<HistorySearch> history = new AtomicReference<>();
    try (TableAttempt attempt = TableAttempt.begin(committer, name)) {
      SnapshotRewriter rewriter = new SnapshotRewriter(attempt, shape);
      attempt.commit(
          Optional.empty(),
          draft -> expiry(draft, requireNonNull(history.get())),
          draft ->
              history.set(CatalogErrors.attempt("purge " + name, () -> clean(draft, rewriter))));
    }
  }

  private HistorySearch clean(Table draft, SnapshotRewriter rewriter) throws IOException {
    rewriter.rewriteFiles(draft, hidden.find(draft));
    HistorySearch history = searchHistory(draft);
    Snapshot current = draft.currentSnapshot();
    if (current != null) {
      List<ManifestFile> manifests =
          current.allManifests(draft.io()).stream()
              .filter(manifest -> history.traceOf(manifest) != HistorySearch.Trace.NONE)
              .toList();
      rewriter.rewriteManifests(draft, manifests, search.manifests());
    }
    for (long snapshot :
        SnapshotRetention.allowsDeletion(draft) ? statistics(draft) : Set.<Long>of()) {
      draft.updateStatistics().removeStatistics(snapshot).commit();
      draft.updatePartitionStatistics().removePartitionStatistics(snapshot).commit();
    }
    return history;
  }

  private static Optional<ExpireSnapshots> expiry(Table draft, HistorySearch history) {
    ExpireSnapshots update = draft.expireSnapshots().expireOlderThan(0);
    List<Snapshot> snapshots = droppable(draft, history);
    snapshots.forEach(snapshot -> update.expireSnapshotId(snapshot.snapshotId()));
    return snapshots.isEmpty() ? Optional.empty() : Optional.of(update);
  }

  /**
   * Returns the snapshots that have a value, and the current one's ancestors before any of those.
   * {@link SnapshotRetention} says why these cannot stay.
   */
  private static List<Snapshot> droppable(Table table, HistorySearch history) {
    Map<Long, List<String>> holders = SnapshotHolders.of(table);
    Predicate<Snapshot> isFree =
        snapshot ->
            !holders.containsKey(snapshot.snapshotId())
                && !snapshot.equals(table.currentSnapshot());
    Predicate<Snapshot> mustGo =
        isFree.and(snapshot -> history.traceOf(snapshot) != HistorySearch.Trace.NONE);
    return Stream.concat(
            Streams.stream(table.snapshots()).filter(mustGo),
            Streams.stream(SnapshotUtil.currentAncestors(table))
                .dropWhile(mustGo.negate())
                .filter(isFree))
        .distinct()
        .toList();
  }

  /** Returns the snapshots whose files of statistics have a value. */
  private Set<Long> statistics(Table table) {
    Set<Long> snapshots = new TreeSet<>();
    BiConsumer<Long, String> check =
        (snapshot, path) -> {
          if (search.verdict(path).mayHaveValue()) {
            snapshots.add(snapshot);
          }
        };
    table.statisticsFiles().forEach(file -> check.accept(file.snapshotId(), file.path()));
    table.partitionStatisticsFiles().forEach(file -> check.accept(file.snapshotId(), file.path()));
    return snapshots;
  }

  /** Looks at the table anew, which is the proof after a commit. */
  private List<Remainder> review(boolean deletes) throws IOException {
    TableListing listing = TableListing.of(load());
    BaseTable table = load();
    HistorySearch history = searchHistory(table);
    Orphans orphans =
        new OrphanSearch(listing, table, search)
            .find(history, known, committer.access().platform().clock().instant());
    List<Remainder> remains = new ArrayList<>(inSnapshots(table, history, true));
    if (search.fields().isInNotes(table.operations().current())) {
      remains.add(
          new Remainder(
              "a property, a column's comment or a ref's name in the metadata of " + name,
              "you change that"));
    }
    HiddenValues live = hidden.find(table);
    if (!live.visible().isEmpty()) {
      remains.add(
          new Remainder(
              "live rows of "
                  + name
                  + " that restate does not replace, as under a column's new name, in "
                  + Wording.printable(Wording.some(live.visible())),
              "you remove them"));
    }
    List<Location> left = orphans.doubtful();
    boolean hasMore = !live.isEmpty() || !statistics(table).isEmpty();
    if (deletes && SnapshotRetention.allowsDeletion(table)) {
      committer.access().lockCheck().run();
      left = orphans.delete();
    } else {
      hasMore |= !orphans.deletable().isEmpty() || orphans.hasEmptyFolder();
    }
    if (hasMore && !remains.contains(unpurged(table))) {
      remains.add(unpurged(table));
    }
    for (Location file : left) {
      remains.add(
          new Remainder(
              Wording.printable(file.toString())
                  + ", which is in no snapshot of "
                  + name
                  + " and may be another writer's or another table's",
              "you delete it"));
    }
    return remains;
  }

  /**
   * Names the holders of the snapshots that have a value and, if asked, says that others have one.
   */
  private List<Remainder> inSnapshots(Table table, HistorySearch history, boolean all) {
    Set<Remainder> remains = new LinkedHashSet<>();
    Map<Long, List<String>> holders = SnapshotHolders.of(table);
    for (Snapshot snapshot : table.snapshots()) {
      if (history.traceOf(snapshot) == HistorySearch.Trace.VALUE) {
        List<String> names = holders.getOrDefault(snapshot.snapshotId(), List.of());
        names.forEach(holder -> remains.add(new Remainder(holder + " of " + name, "you drop it")));
        if (all && names.isEmpty()) {
          remains.add(unpurged(table));
        }
      }
    }
    return List.copyOf(remains);
  }

  private Remainder unpurged(Table table) {
    String what = "old snapshots or files of " + name;
    return SnapshotRetention.allowsDeletion(table)
        ? new Remainder(what, "they are purged")
        : new Remainder(
            what + ", which has gc.enabled=false",
            "you set that to true, once no other table uses its files");
  }

  private HistorySearch searchHistory(Table table) {
    HistorySearch history = new HistorySearch(table, search);
    known.addAll(history.needed());
    known.addAll(history.removed());
    return history;
  }

  private BaseTable load() {
    return committer.session().require(name);
  }
}
