package restate.simulation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.RetentionCutoffs;
import restate.ledger.SettingsHistory;
import restate.ledger.Version;
import restate.model.ErasedValues;
import restate.model.PeriodHour;
import restate.model.PeriodId;

/**
 * What the table should hold: for each period, a list of versions, each a set of files. Which of
 * two racing commands comes first is the schedule's choice, so the model takes that order from the
 * ledger's entries. It checks that each is a step which its command may take.
 */
final class ProtocolModel {
  /** Names the check that fails when a row is lost or doubled. */
  static final String ROWS = "the table's rows";

  private Map<String, FeedFile> filesByChecksum = new HashMap<>();
  private @Nullable ProtocolModel primary;

  /** For a mirror, the oldest of the primary's versions that each period may still be given. */
  private final Map<PeriodId, Integer> followed = new HashMap<>();

  private final Map<PeriodId, List<Set<FeedFile>>> versions = new TreeMap<>();
  private final Map<String, Entry.Intent> intents = new HashMap<>();
  private final Map<PeriodId, Pending> pending = new TreeMap<>();
  private final Set<FeedFile> dealtWith = new HashSet<>();
  private RetentionCutoffs cutoffs = RetentionCutoffs.NONE;
  private long entries;
  private final List<ErasedValues> erased = new ArrayList<>();

  /** The kinds of maintenance that are unfinished. */
  private final Set<String> maintenance = new HashSet<>();

  /** The number of entries before the oldest erasure that is unfinished. */
  private @Nullable Long erasingSince;

  /**
   * The periods whose window has changed since they were written, with the entry at which it did.
   */
  private final Map<PeriodId, Long> outdated = new TreeMap<>();

  private final Optional<Duration> window;

  /** A change that has begun, and the number of entries that there were before it did. */
  private record Pending(Set<FeedFile> files, long since) {}

  /** The window is that of {@code unique}, if the table has it. */
  ProtocolModel(Optional<Duration> window) {
    this.window = window;
  }

  void register(FeedFile file) {
    filesByChecksum.put(file.checksum(), file);
  }

  /**
   * Makes this the model of a mirror, which may take only versions that the other has committed.
   */
  void follow(ProtocolModel other) {
    primary = other;
    filesByChecksum = other.filesByChecksum;
  }

  void promote() {
    primary = null;
  }

  Set<PeriodId> periods() {
    return versions.keySet();
  }

  long entries() {
    return entries;
  }

  List<Set<FeedFile>> versions(PeriodId period) {
    return versions.getOrDefault(period, List.of());
  }

  int versionCount() {
    return versions.values().stream().mapToInt(List::size).sum();
  }

  /** Returns whether a committed change has taken this file, or a later revision of it. */
  boolean hasDealtWith(FeedFile file) {
    return dealtWith.stream()
        .anyMatch(other -> other.name().equals(file.name()) && other.revision() >= file.revision());
  }

  boolean hasChangeBegunBefore(long entry) {
    return (erasingSince != null && erasingSince < entry)
        || pending.values().stream().anyMatch(change -> change.since() < entry)
        || outdated.values().stream().anyMatch(since -> since < entry);
  }

  /** Returns true if every change that has begun is finished. */
  boolean isAtRest() {
    return pending.isEmpty() && maintenance.isEmpty() && erasingSince == null;
  }

  boolean isErased(String id) {
    return erased.stream().anyMatch(values -> values.contains(id));
  }

  Stream<String> erasedIds() {
    return filesByChecksum.values().stream()
        .flatMap(file -> file.rows().stream())
        .map(FeedFile.Row::id)
        .filter(this::isErased);
  }

  RetentionCutoffs cutoffs() {
    return cutoffs;
  }

  void observe(Entry entry) {
    if (entry instanceof Entry.Intent intent) {
      intents.put(intent.attempt(), intent);
      intent.changes().forEach(change -> begin(change.version()));
    } else if (entry instanceof Entry.Commit commit) {
      intents.get(commit.attempt()).changes().forEach(this::commit);
    } else if (entry instanceof Entry.ExpiryIntent expiry) {
      cutoffs = cutoffs.raisedTo(expiry.floors());
    } else if (entry instanceof Entry.ErasureIntent erasure) {
      erased.add(erasure.values());
      erasingSince = Objects.requireNonNullElse(erasingSince, entries);
    } else if (entry instanceof Entry.Erased) {
      erasingSince = null;
    }
    if (entry instanceof Entry.ExpiryIntent || entry instanceof Entry.CompactionIntent) {
      maintenance.add(((Entry.MaintenanceIntent) entry).kind());
    } else if (entry instanceof Entry.Finished finished) {
      maintenance.remove(finished.kind());
    }
    outdated.keySet().removeIf(period -> SettingsHistory.checked(period).equals(entry));
    entries++;
  }

  /**
   * Fails unless every period with no change under way has exactly its present version's rows.
   * While a file that it shares is being swapped, it may have some of them twice.
   */
  void checkTable(Map<PeriodHour, List<String>> table, boolean periodsShareFiles) {
    // Until an erasure is finished its rows may linger, and with them their duplicates' absence.
    if (window.isPresent()
        && (erasingSince != null
            || (primary != null && primary.erasedIds().anyMatch(this::isErasedOnlyOnPrimary)))) {
      return;
    }
    Predicate<PeriodHour> known =
        partition ->
            !pending.containsKey(new PeriodId(partition.period()))
                && !outdated.containsKey(new PeriodId(partition.period()))
                && cutoffs.keeps(partition.hour().orElseThrow());
    List<String> wanted =
        versions.keySet().stream()
            .flatMap(this::rows)
            .filter(row -> known.test(row.partition()) && !isErasedOnlyOnPrimary(row.id()))
            .map(row -> row.partition() + " " + row.id())
            .toList();
    List<String> found = new ArrayList<>();
    Maps.filterKeys(table, known::test)
        .forEach(
            (partition, ids) ->
                ids.stream()
                    .filter(id -> erasingSince == null || !isErased(id))
                    .filter(id -> !isErasedOnlyOnPrimary(id))
                    .forEach(id -> found.add(partition + " " + id)));
    boolean swapping =
        maintenance.contains(Entry.CompactionIntent.KIND)
            || (periodsShareFiles && !pending.isEmpty());
    if (swapping && Set.copyOf(found).equals(Set.copyOf(wanted))) {
      return;
    }
    if (!ImmutableMultiset.copyOf(found).equals(ImmutableMultiset.copyOf(wanted))) {
      assertThat(found).as(ROWS).containsExactlyInAnyOrderElementsOf(wanted);
    }
  }

  /**
   * Fails unless a period that has changed in one step now has the whole version that is under way.
   * Expired and erased rows may go at any time.
   */
  void checkStep(PeriodId period, List<String> before, List<String> after) {
    Set<String> kept =
        filesByChecksum.values().stream()
            .flatMap(file -> file.rows().stream())
            .filter(
                row -> cutoffs.keeps(row.partition().hour().orElseThrow()) && !isErased(row.id()))
            .map(FeedFile.Row::id)
            .collect(toSet());
    List<String> found = after.stream().filter(kept::contains).sorted().toList();
    if (!found.equals(before.stream().filter(kept::contains).sorted().toList())) {
      assertThat(pending).as("%s, in the periods that may change", ROWS).containsKey(period);
      List<String> wanted =
          pending.get(period).files().stream()
              .flatMap(file -> file.rows().stream())
              .map(FeedFile.Row::id)
              .filter(kept::contains)
              .toList();
      // With unique, the rows that are left out are checked once the change is committed.
      assertThat(found).as(ROWS).doesNotHaveDuplicates().isSubsetOf(wanted);
      assertThat(window.isPresent() ? wanted : found).as(ROWS).hasSameSizeAs(wanted);
    }
  }

  /** A mirror's load may copy a file that was rewritten after it had read the primary's ledger. */
  private boolean isErasedOnlyOnPrimary(String id) {
    return primary != null && primary.isErased(id) && !isErased(id);
  }

  /** Returns a period's rows: those whose key no earlier record has, in it or in its window. */
  private Stream<FeedFile.Row> rows(PeriodId period) {
    Set<String> seen = new HashSet<>();
    versions.keySet().stream()
        .filter(earlier -> isInWindow(earlier, period))
        .flatMap(this::records)
        .forEach(row -> seen.add(row.key()));
    return records(period).filter(row -> window.isEmpty() || seen.add(row.key()));
  }

  private Stream<FeedFile.Row> records(PeriodId period) {
    return current(period).stream()
        .sorted(Comparator.comparing(FeedFile::name))
        .flatMap(file -> file.rows().stream())
        .filter(row -> !isErased(row.id()));
  }

  private boolean isInWindow(PeriodId earlier, PeriodId later) {
    return earlier.compareTo(later) < 0
        && window
            .filter(within -> !earlier.start().plus(within).isBefore(later.start()))
            .isPresent();
  }

  private void begin(Version version) {
    PeriodId period = version.processTime();
    Set<FeedFile> files = files(version);
    Pending before = pending.put(period, new Pending(files, entries));
    if (before != null && before.files().equals(files)) {
      return;
    }
    if (primary != null && !version.kind().isConsequence()) {
      List<Set<FeedFile>> theirs = primary.versions(period);
      int later = theirs.subList(followed.getOrDefault(period, 0), theirs.size()).indexOf(files);
      assertThat(later)
          .as("%s is committed on the primary, and is no step back", files)
          .isNotNegative();
      followed.merge(period, later, Integer::sum);
      if (version.kind() == Version.Kind.REPROCESS) {
        return;
      }
    }
    switch (version.kind()) {
      case LOAD, STRAGGLER -> {
        assertThat(before).as("a change that a load of %s gives up", period).isNull();
        assertThat(files.containsAll(current(period)))
            .as("a load to %s keeps all of %s", files, current(period))
            .isTrue();
      }
      // No file ever leaves landing here, so --missing drop has nothing to drop.
      case REPROCESS ->
          assertThat(names(files).containsAll(names(current(period))))
              .as("a reprocess to %s keeps every file of %s", files, current(period))
              .isTrue();
      case ROLLBACK ->
          assertThat(files)
              .as("a rollback")
              .isEqualTo(versions(period).get(version.restores() - 1));
      case RESTATEMENT, ERASURE -> assertThat(files).as("a restatement").isEqualTo(current(period));
      case ADOPT, GROWTH, CONCEALMENT ->
          throw new AssertionError("Nothing adopts, grows or is masked here");
    }
  }

  private void commit(PeriodChange change) {
    Set<FeedFile> files = files(change.version());
    assertThat(pending.remove(change.period()).files())
        .as("what is committed is the last intent")
        .isEqualTo(files);
    outdated.remove(change.period());
    if (!files.equals(current(change.period()))) {
      versions.keySet().stream()
          .filter(later -> isInWindow(change.period(), later))
          .forEach(later -> outdated.putIfAbsent(later, entries));
    }
    if (change.version().erasedCount() > 0) {
      change.affects().forEach(later -> outdated.putIfAbsent(later, entries));
    }
    versions.computeIfAbsent(change.period(), period -> new ArrayList<>()).add(files);
    dealtWith.addAll(files);
    // A rollback of an interrupted change takes that change's files out for good.
    if (change.version().kind() == Version.Kind.ROLLBACK) {
      change.taken().forEach(file -> dealtWith.add(filesByChecksum.get(file.sha256())));
    }
  }

  Set<FeedFile> current(PeriodId period) {
    return Iterables.getLast(versions(period), Set.of());
  }

  private Set<FeedFile> files(Version version) {
    return version.files().stream()
        .map(file -> filesByChecksum.get(file.sha256()))
        .collect(toSet());
  }

  private static Set<String> names(Set<FeedFile> files) {
    return files.stream().map(FeedFile::name).collect(toSet());
  }
}
