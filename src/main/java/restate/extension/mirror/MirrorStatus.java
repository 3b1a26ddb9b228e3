package restate.extension.mirror;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Reporter;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.model.PeriodId;
import restate.report.ReportSection;

/**
 * A mirror's part of {@code status}.
 *
 * @param run the primary's last run when the mirror last read it, or null if it never has
 * @param primaryRun the primary's last run now, or null if it cannot be read
 * @param periods the periods whose latest version the mirror lacks
 * @param skipped the periods that were given up with {@code mirror skip}
 * @param lagSeconds the time since the primary began the oldest run that the mirror lacks
 * @param problem why the primary cannot be followed
 */
record MirrorStatus(
    String of,
    boolean behind,
    @Nullable Long run,
    @Nullable Long primaryRun,
    List<PeriodId> periods,
    Set<String> skipped,
    @Nullable Long lagSeconds,
    @Nullable String problem) {
  static final String FIELD = "mirror";

  /** Obstacles take a look at the primary's archive, so only the oldest periods are examined. */
  private static final int PERIODS_EXAMINED = 5;

  static Reporter.Status of(PrimaryUpstream primary, Ledger ledger) {
    Optional<MirrorState> state = MirrorState.of(ledger);
    LedgerPosition seen = state.map(found -> found.seen().position()).orElse(null);
    Long run = seen == null ? null : Long.valueOf(seen.run());
    try {
      return of(primary.readPlan(ledger), run);
    } catch (Failure e) {
      List<String> lines = new ArrayList<>(e.getMessage().lines().toList());
      if (seen != null) {
        lines.add("The last run seen of the primary is " + run + ", read at " + seen.at() + ".");
      }
      List<PeriodId> lacking = state.map(found -> found.lacking(ledger)).orElse(List.of());
      Set<String> skipped = state.map(found -> found.skipped().keySet()).orElse(Set.of());
      String address = primary.address().toString();
      return new MirrorStatus(address, true, run, null, lacking, skipped, null, e.getMessage())
          .report(lines, "restate load  # once that is mended");
    }
  }

  private static Reporter.Status of(MirrorPlan plan, @Nullable Long run) {
    Instant now = plan.primary().now();
    List<PeriodId> behind = plan.behind();
    Ledger theirs = plan.source();
    long lag =
        behind.stream()
            .min(Comparator.comparing(period -> theirs.summary(period).orElseThrow().run()))
            .map(period -> Lists.reverse(theirs.period(period).versions()).get(0).run().started())
            .map(started -> Math.max(Duration.between(started, now).toSeconds(), 0))
            .orElse(0L);
    String address = plan.primary().address().toString();
    String primary = Wording.printable(address);
    boolean erasureDue = !plan.newErasures().isEmpty();
    StringJoiner headline = new StringJoiner(" ");
    headline.setEmptyValue(
        "The mirror is up to date with run " + theirs.lastRun() + " of " + primary + ".");
    if (!behind.isEmpty()) {
      String gap =
          Wording.count(behind.size(), "period") + " and " + Wording.count(lag / 60, "minute");
      headline.add(
          "The mirror is " + gap + " behind " + primary + ": " + Wording.some(behind) + ".");
    }
    if (erasureDue) {
      headline.add("The mirror has yet to erase what the primary has erased.");
    }
    List<String> lines = new ArrayList<>(List.of(headline.toString()));
    for (PeriodId period : Iterables.limit(behind, PERIODS_EXAMINED)) {
      plan.wanted(period)
          .flatMap(plan::obstacle)
          .ifPresent(why -> lines.add("Period " + period + " cannot be copied. " + why));
    }
    Set<String> skipped = plan.stillSkipped().keySet();
    if (!skipped.isEmpty()) {
      lines.add("It does without the primary's version of " + Wording.some(skipped) + ".");
    }
    boolean isBehind = erasureDue || !behind.isEmpty();
    return new MirrorStatus(address, isBehind, run, theirs.lastRun(), behind, skipped, lag, null)
        .report(lines, "restate load");
  }

  private Reporter.Status report(List<String> lines, String remedy) {
    return new Reporter.Status(
        new ReportSection(FIELD, this, lines), behind ? List.of(remedy) : List.of());
  }
}
