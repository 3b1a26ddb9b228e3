package restate.ledger;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions of one period, and the changes to it that were begun and not committed. */
public final class PeriodHistory {
  private final List<Committed> versions = new ArrayList<>();
  private final List<PeriodChange> unfinished = new ArrayList<>();
  private final List<Long> entries = new ArrayList<>();

  private final Map<String, FileFingerprint> taken = new TreeMap<>();

  private @Nullable RunStamp begunBy;

  /**
   * A version with the run that committed it.
   *
   * @param begunBy the run that asked for it, which is an earlier one if it was recovered
   */
  public record Committed(Version version, RunStamp run, RunStamp begunBy) {}

  /** Returns the last version that is not a mere consequence of another change. */
  public Optional<Version> lastOwnVersion() {
    return newestFirst().filter(version -> !version.kind().isConsequence()).findFirst();
  }

  /** Returns the current version as it was before any erasure or concealment since. */
  public Optional<Version> beforeErasures() {
    return newestFirst().filter(version -> !version.kind().isCleaning()).findFirst();
  }

  public List<Committed> versions() {
    return Collections.unmodifiableList(versions);
  }

  private Stream<Version> newestFirst() {
    return Lists.reverse(versions).stream().map(Committed::version);
  }

  public Optional<Version> current() {
    return version(versions.size());
  }

  /** Returns the file of this name in the current version. */
  public Optional<Version.SourceFile> currentFile(String name) {
    return current().flatMap(version -> version.file(name));
  }

  public Optional<Version> version(int number) {
    return number >= 1 && number <= versions.size()
        ? Optional.of(versions.get(number - 1).version())
        : Optional.empty();
  }

  /**
   * Returns the uncommitted changes, oldest first. Any of them may have left rows in the table, and
   * the last is the one to finish.
   */
  public List<PeriodChange> unfinished() {
    return Collections.unmodifiableList(unfinished);
  }

  public Stream<Version> unfinishedVersions() {
    return unfinished.stream().map(PeriodChange::version);
  }

  public Optional<PeriodChange> lastUnfinished() {
    return Lists.reverse(unfinished).stream().findFirst();
  }

  /**
   * Returns the version that the current contents replaced. For contents that a rollback restored,
   * that is the version that they replaced originally, so repeated rollbacks go further back. A
   * version with the same contents as the current one is skipped, unless there is none before it.
   */
  public Optional<Version> beforePresentContents() {
    Optional<Version> nearest = current().flatMap(this::replacedBy);
    Optional<Version> candidate = nearest;
    while (candidate.isPresent()
        && candidate.get().hasSameContents(beforeErasures().orElseThrow())) {
      candidate = replacedBy(candidate.get());
    }
    return candidate.or(() -> nearest);
  }

  private Optional<Version> replacedBy(Version version) {
    if (version.kind().isConsequence() || givesFilesToCounts(version)) {
      return version(version.number() - 1).flatMap(this::replacedBy);
    }
    Integer restores = version.restores();
    return restores == null
        ? version(version.number() - 1)
        : version(restores).flatMap(this::replacedBy);
  }

  /** Returns the files of all versions. */
  public Stream<Version.SourceFile> files() {
    return versions.stream().flatMap(made -> made.version().files().stream());
  }

  /** Returns true if the version only archived rows that the one before it had counted. */
  private boolean givesFilesToCounts(Version version) {
    return version.kind() == Version.Kind.ADOPT
        && version(version.number() - 1)
            .filter(before -> !before.canBeRebuilt() && before.rows() <= version.rows())
            .isPresent();
  }

  /** Returns the landing files that count as loaded into this period, by name. */
  public Map<String, FileFingerprint> taken() {
    return Collections.unmodifiableMap(taken);
  }

  /**
   * Passes on the name and the records of each file of the current version, and with -1 records
   * each other file that counts as loaded.
   */
  void forEachFile(ObjLongConsumer<String> records) {
    Set<String> leftOut = new TreeSet<>(taken.keySet());
    for (Version.SourceFile file : current().map(Version::files).orElse(List.of())) {
      leftOut.remove(file.name());
      records.accept(file.name(), file.records());
    }
    leftOut.forEach(name -> records.accept(name, -1));
  }

  /** Returns the checksums of the files that any version has, or that count as loaded. */
  public Set<String> checksums() {
    Set<String> sums = new HashSet<>();
    files().forEach(file -> sums.add(file.sha256()));
    taken.values().forEach(file -> sums.add(file.sha256()));
    for (PeriodChange change : unfinished) {
      change.version().files().forEach(file -> sums.add(file.sha256()));
      change.taken().forEach(file -> sums.add(file.sha256()));
    }
    return sums;
  }

  /** Returns the numbers of the ledger entries that concern this period's rows. */
  List<Long> entries() {
    return entries;
  }

  void begin(PeriodChange change, RunStamp run, long entry) {
    Version next = change.version();
    Version last = lastUnfinished().map(PeriodChange::version).orElse(null);
    if (last == null || last.kind() != next.kind() || !last.hasSameContents(next)) {
      begunBy = run;
    }
    entries.add(entry);
    unfinished.add(change);
  }

  void commit(PeriodChange change, RunStamp run, long entry) {
    change.forgotten().forEach(taken::remove);
    change.taken().forEach(file -> taken.put(file.name(), file));
    entries.add(entry);
    versions.add(new Committed(change.version(), run, Objects.requireNonNullElse(begunBy, run)));
    begunBy = null;
    unfinished.clear();
  }
}
