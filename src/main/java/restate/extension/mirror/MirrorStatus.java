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
import org.jspecify.annotations.Nullable;
import restate.config.Address;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.report.ReportSection;

/**
 * A mirror's part of {@code status}.
 *
 * @param run the primary's last run when the mirror last read it, or null if it never has
 * @param primaryRun the primary's last run now, or null if it cannot be read
 * @param periods the periods whose latest version the mirror lacks
 * @param skipped the periods whose latest version it has been told to do without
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

  static Reporter.Status of(TableContext workspace, Address address, Ledger ledger) {
    Optional<MirrorState> state = MirrorState.of(ledger);
    Long run = state.map(found -> found.seen().position().run()).orElse(null);
    try {
      return of(MirrorPlan.read(workspace, address, ledger), run, workspace.clock().instant());
    } catch (Failure e) {
      MirrorStatus status =
          new MirrorStatus(
              address.toString(),
              true,
              run,
              null,
              state.map(found -> found.lacking(ledger)).orElse(List.of()),
              state.map(found -> found.skipped().keySet()).orElse(Set.of()),
              null,
              e.getMessage());
      List<String> lines = new ArrayList<>(e.getMessage().lines().toList());
      state
          .map(found -> found.seen().position())
          .ifPresent(
              seen ->
                  lines.add(
                      "The last run seen of the primary is "
                          + seen.run()
                          + ", read at "
                          + seen.at()
                          + "."));
      return new Reporter.Status(
          new ReportSection(FIELD, status, lines), List.of("restate load  # once that is mended"));
    }
  }

  private static Reporter.Status of(MirrorPlan plan, @Nullable Long run, Instant now) {
    List<PeriodId> behind = plan.behind();
    Ledger theirs = plan.primary().ledger();
    long lag =
        behind.stream()
            .min(Comparator.comparing(period -> theirs.summary(period).orElseThrow().run()))
            .map(period -> Lists.reverse(theirs.period(period).versions()).get(0).run().started())
            .map(started -> Math.max(Duration.between(started, now).toSeconds(), 0))
            .orElse(0L);
    String primary = Wording.printable(plan.primary().address().toString());
    List<String> lines = new ArrayList<>();
    lines.add(
        behind.isEmpty()
            ? "The mirror is up to date with run " + theirs.lastRun() + " of " + primary + "."
            : "The mirror is "
                + Wording.count(behind.size(), "period")
                + " and "
                + Wording.count(lag / 60, "minute")
                + " behind "
                + primary
                + ": "
                + Wording.some(behind)
                + ".");
    boolean erasureDue = !plan.newErasures().isEmpty();
    if (erasureDue) {
      lines.set(
          0,
          (behind.isEmpty() ? "" : lines.get(0) + " ")
              + "The mirror has yet to erase what the primary has erased.");
    }
    for (PeriodId period : Iterables.limit(behind, PERIODS_EXAMINED)) {
      plan.wanted(period)
          .flatMap(plan::obstacle)
          .ifPresent(why -> lines.add("Period " + period + " cannot be copied. " + why));
    }
    Set<String> skipped = plan.stillSkipped().keySet();
    if (!skipped.isEmpty()) {
      lines.add("It does without the primary's version of " + Wording.some(skipped) + ".");
    }
    MirrorStatus status =
        new MirrorStatus(
            plan.primary().address().toString(),
            erasureDue || !behind.isEmpty(),
            run,
            theirs.lastRun(),
            behind,
            skipped,
            lag,
            null);
    return new Reporter.Status(
        new ReportSection(FIELD, status, lines),
        status.behind() ? List.of("restate load") : List.of());
  }
}
