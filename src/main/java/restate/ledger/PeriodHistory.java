package restate.ledger;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The versions of one period, and the changes to it that were begun and not committed. */
public final class PeriodHistory {
  private final List<Committed> versions = new ArrayList<>();
  private final List<PeriodChange> unfinished = new ArrayList<>();
  private final List<Long> entries = new ArrayList<>();

  /** A version with the run that committed it. */
  public record Committed(Version version, RunStamp run) {}

  public List<Committed> versions() {
    return Collections.unmodifiableList(versions);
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
   * Returns the uncommitted changes, oldest first. Any of them may have left rows in Hive, and the
   * last is the one to finish.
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
    while (candidate.isPresent() && candidate.get().hasSameContents(current().orElseThrow())) {
      candidate = replacedBy(candidate.get());
    }
    return candidate.or(() -> nearest);
  }

  private Optional<Version> replacedBy(Version version) {
    Integer restores = version.restores();
    return restores == null
        ? version(version.number() - 1)
        : version(restores).flatMap(this::replacedBy);
  }

  /** Returns the numbers of the ledger entries that concern this period's rows. */
  List<Long> entries() {
    return entries;
  }

  void begin(PeriodChange change, long entry) {
    entries.add(entry);
    unfinished.add(change);
  }

  void commit(Version version, RunStamp run, long entry) {
    entries.add(entry);
    versions.add(new Committed(version, run));
    unfinished.clear();
  }
}
