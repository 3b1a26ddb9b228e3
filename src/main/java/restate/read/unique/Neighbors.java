package restate.read.unique;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.archive.PeriodRequest;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.UniqueKey;

/** The periods around one, as the ledger has them or as the batch at hand is about to make them. */
final class Neighbors {
  private final Ledger ledger;
  private final KeyWindows windows;
  private final Map<PeriodId, Staged> staged = new HashMap<>();
  private final Map<PeriodId, Foreseen> foreseen = new HashMap<>();

  /** The periods that have been staged with the very keys that were foreseen for them. */
  private final Set<PeriodId> asForeseen = new HashSet<>();

  /** A version that is not committed yet. */
  record Staged(PeriodRequest request, Version version) {}

  /** The keys of a period that is yet to be staged. */
  record Foreseen(PeriodRequest request, UniqueKey rule, CollectedKeys keys) {}

  /** What a period is compared with. Both lists are in the order of their periods. */
  record Window(PeriodId period, List<Version> versions, List<Foreseen> foreseen) {
    static Window emptyFor(PeriodId period) {
      return new Window(period, List.of(), List.of());
    }
  }

  Neighbors(Ledger ledger, KeyWindows windows) {
    this.ledger = ledger;
    this.windows = windows;
  }

  Window windowOf(PeriodId period, UniqueKey rule, List<ReadSpec> own) {
    List<PeriodId> reached = reachedFrom(period, rule);
    List<Foreseen> ahead =
        reached.stream()
            .filter(other -> other.compareTo(period) > 0)
            .flatMap(other -> Stream.ofNullable(foreseen.get(other)))
            .filter(other -> other.rule().equals(rule))
            .toList();
    List<Version> versions =
        reached.stream()
            .filter(other -> ahead.stream().noneMatch(one -> one.request().period().equals(other)))
            .flatMap(other -> comparable(other, rule, own).stream())
            .filter(version -> version.rows() + version.duplicateCount() > 0)
            .filter(version -> mayYieldTo(rule, version))
            .toList();
    return new Window(period, versions, ahead);
  }

  /** Returns the later periods in the window of which the batch knows nothing yet. */
  List<PeriodId> unforeseen(PeriodId period, UniqueKey rule) {
    return reachedFrom(period, rule).stream()
        .filter(other -> other.compareTo(period) > 0)
        .filter(other -> !foreseen.containsKey(other) && !staged.containsKey(other))
        .toList();
  }

  /** Returns the periods whose duplicates could change with this one. */
  List<PeriodId> dependingOn(PeriodId period) {
    Duration longest =
        staged.values().stream()
            .flatMap(one -> one.version().uniqueKey().stream())
            .map(UniqueKey::within)
            .reduce(ledger.settings().longestWindow(), Comparators::max);
    if (longest.isZero()) {
      return List.of();
    }
    return windows
        .near(period, longest)
        .filter(
            other ->
                latest(other)
                    .flatMap(Version::uniqueKey)
                    .filter(rule -> windows.reaches(other, rule, period))
                    .isPresent())
        .toList();
  }

  /** Returns a period's staged version, or else its current one. */
  Optional<Version> latest(PeriodId period) {
    return staged(period).map(Staged::version).or(() -> ledger.period(period).current());
  }

  Optional<Staged> staged(PeriodId period) {
    return Optional.ofNullable(staged.get(period));
  }

  void stage(PeriodRequest request, Version version) {
    staged.put(version.processTime(), new Staged(request, version));
  }

  /** Returns what the question would give if this version were staged. */
  <T> T supposing(PeriodRequest request, Version version, Supplier<T> question) {
    Staged before = staged.put(version.processTime(), new Staged(request, version));
    try {
      return question.get();
    } finally {
      staged.compute(version.processTime(), (period, supposed) -> before);
    }
  }

  void foresee(Foreseen next) {
    foreseen.put(next.request().period(), next);
  }

  /** Hands over the keys that were foreseen for a period, if they are those of this request. */
  @Nullable CollectedKeys takeForeseen(PeriodRequest request, UniqueKey rule) {
    asForeseen.remove(request.period());
    Foreseen found = foreseen.remove(request.period());
    if (found == null) {
      return null;
    }
    if (!found.rule().equals(rule) || !found.request().inputs().equals(request.inputs())) {
      found.keys().close();
      return null;
    }
    asForeseen.add(request.period());
    return found.keys();
  }

  boolean cameAsForeseen(PeriodId period) {
    return asForeseen.contains(period);
  }

  void forgetBatch() {
    foreseen.values().forEach(one -> one.keys().close());
    foreseen.clear();
    asForeseen.clear();
    staged.clear();
  }

  private List<PeriodId> reachedFrom(PeriodId period, UniqueKey rule) {
    return windows
        .near(period, rule.within())
        .filter(other -> windows.reaches(period, rule, other))
        .toList();
  }

  /** Two periods that rank records in different ways could each leave a key to the other. */
  private static boolean mayYieldTo(UniqueKey rule, Version other) {
    return !rule.keepsLast() || other.uniqueKey().map(rule::ranksLike).orElse(true);
  }

  /** Returns a period's latest version, with its keys masked like ours. */
  private Optional<Version> comparable(PeriodId period, UniqueKey rule, List<ReadSpec> own) {
    Optional<Version> latest = latest(period);
    // Keys can be masked anew only from a period's files.
    boolean canBeAligned =
        !staged.containsKey(period)
            && latest.filter(Version::canBeRebuilt).isPresent()
            && ledger.cutoffs().keepsFilesOf(period);
    return canBeAligned ? latest.map(version -> KeyMasks.alignedWith(own, rule, version)) : latest;
  }
}
