package restate.command.load;

import static java.util.stream.Collectors.toCollection;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.landing.LandingFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.PeriodId;

/**
 * Refuses a new period whose name has the wrong year: it lies a year or more from all others, while
 * its rows lie among them. The rows of a backfill, or of a feed that resumes, lie near their own
 * period.
 */
final class WrongYearCheck {
  private static final Duration YEAR = Duration.ofDays(365);
  private static final Duration HALF_YEAR = YEAR.dividedBy(2);

  private final Ledger ledger;
  private final Set<PeriodId> approved = new HashSet<>();
  private final Set<PeriodId> refused = new TreeSet<>();

  WrongYearCheck(Ledger ledger) {
    this.ledger = ledger;
  }

  /**
   * Refuses the version if its year looks wrong. The waiting periods may have wrong names too, so
   * they show where rows belong, but do not vouch for a neighbouring period.
   */
  void check(Version next, Set<PeriodId> waiting) {
    PeriodId period = next.processTime();
    if (next.rows() == 0) {
      return;
    }
    Instant own = start(period);
    if (mostRows(next, hour -> distance(hour, own).compareTo(HALF_YEAR) > 0) && isAlone(period)) {
      NavigableSet<Instant> others =
          Stream.concat(known(), waiting.stream())
              .map(WrongYearCheck::start)
              .filter(other -> distance(other, own).compareTo(YEAR) >= 0)
              .collect(toCollection(TreeSet::new));
      if (mostRows(
          next, hour -> !others.subSet(hour.minus(HALF_YEAR), hour.plus(HALF_YEAR)).isEmpty())) {
        refused.add(period);
        throw refusal(next);
      }
    }
    approved.add(period);
  }

  /**
   * Returns the periods that were refused before a period near them was loaded, as happens when a
   * feed resumes with a backlog.
   */
  List<PeriodId> noLongerAlone() {
    return refused.stream().filter(period -> !isAlone(period)).toList();
  }

  private boolean isAlone(PeriodId period) {
    Instant own = start(period);
    return known().noneMatch(other -> distance(start(other), own).compareTo(YEAR) < 0);
  }

  private Stream<PeriodId> known() {
    return Stream.concat(
        approved.stream(),
        ledger.summaries().stream()
            .filter(period -> period.rows() + period.expired() > 0)
            .map(PeriodSummary::processTime));
  }

  /** Returns true if nine rows in ten pass, which leaves room for devices with wrong clocks. */
  private static boolean mostRows(Version version, Predicate<Instant> test) {
    long rows =
        version.hours().entrySet().stream()
            .filter(hour -> test.test(hour.getKey().start()))
            .mapToLong(Map.Entry::getValue)
            .sum();
    return 10 * rows >= 9 * version.rows();
  }

  private static Refusal refusal(Version version) {
    List<String> files = version.files().stream().map(Version.SourceFile::name).toList();
    return new Refusal(
        Wording.some(files)
            + " is named for a time a year or more from every other period, and its rows are of "
            + Collections.max(version.hours().entrySet(), Map.Entry.comparingByValue()).getKey()
            + ", among those periods.\nIf the year is wrong, rename it, or set it aside: "
            + LandingFile.skipCommand(files.get(0))
            + "\nIf the name is right, force it: restate reprocess --process-time "
            + version.processTime());
  }

  /** Uses UTC, because a zone's few hours make no difference here. */
  private static Instant start(PeriodId period) {
    return period.start().toInstant(ZoneOffset.UTC);
  }

  private static Duration distance(Instant from, Instant to) {
    return Duration.ofSeconds(Math.abs(from.getEpochSecond() - to.getEpochSecond()));
  }
}
