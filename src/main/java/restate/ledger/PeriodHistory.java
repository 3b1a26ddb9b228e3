package restate.ledger;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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

  /** Returns the checksums of the files that any version has, or that count as loaded. */
  public Set<String> checksums() {
    return Streams.concat(
            Stream.concat(newestFirst(), unfinished.stream().map(PeriodChange::version))
                .flatMap(version -> version.files().stream())
                .map(Version.SourceFile::sha256),
            Stream.concat(
                    taken.values().stream(),
                    unfinished.stream().flatMap(change -> change.taken().stream()))
                .map(FileFingerprint::sha256))
        .collect(toSet());
  }

  /** Returns the numbers of the ledger entries that concern this period's rows. */
  List<Long> entries() {
    return entries;
  }

  void begin(PeriodChange change, RunStamp run, long entry) {
    boolean repeats =
        lastUnfinished()
            .map(PeriodChange::version)
            .filter(
                last ->
                    last.kind() == change.version().kind()
                        && last.hasSameContents(change.version()))
            .isPresent();
    begunBy = repeats ? begunBy : run;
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
