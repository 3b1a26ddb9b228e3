package restate.extension.mirror;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.commit.Run;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.LedgerPosition;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.report.ReportSection;

/** The commands that change whom a table follows, and what it may do without. */
final class MirrorRoles {
  private MirrorRoles() {}

  /**
   * Makes the mirror a primary. If the old primary can still be followed, the mirror first catches
   * up with it, and stays a mirror unless that succeeds.
   */
  static void promote(RunContext context, boolean forced) {
    Run run = context.run();
    MirrorState state =
        MirrorState.of(run.ledger())
            .orElseThrow(
                () ->
                    new Failure(
                        ErrorCode.CONFIG,
                        "This table has never followed a primary, so there is nothing to promote."));
    if (state.isPromoted() || forced) {
      context.replacer().finishInterrupted();
    } else {
      catchUpIfPossible(context, state);
    }
    if (state.isPromoted()) {
      run.report().note("This table has been promoted already.");
      return;
    }
    if (run.report().failure().isPresent()) {
      run.report()
          .warn(
              "The table is still a mirror. To promote it as it is: restate mirror promote --force --reason TEXT");
      return;
    }
    MirrorState last = MirrorState.of(run.ledger()).orElseThrow();
    List<String> missed =
        Stream.concat(
                last.lacking(run.ledger()).stream().map(PeriodId::digits),
                last.skipped().keySet().stream())
            .distinct()
            .sorted()
            .toList();
    if (!missed.isEmpty()) {
      run.report()
          .warn("The table lacks the primary's last version of " + Wording.some(missed) + ".");
    }
    last.promotedBy(run.stamp().number()).recordIn(run);
    run.report()
        .put(
            new ReportSection(
                "promoted",
                last.seen().position(),
                List.of(
                    "This table is now a primary. Stop the old primary's schedule, put landing in this configuration in place of mirror, add the old primary's settings for reading files, and then: restate load")));
  }

  /** Accepts the configured primary as it is now, and then loads from it. */
  static void follow(RunContext context, Address address) {
    TableContext workspace = context.workspace();
    Primary primary = Primary.read(workspace, address);
    MirrorFit.check(workspace.settings(), primary);
    MirrorLoad.begin(
        context.run(),
        context.extensions(),
        new MirrorPlan(
            primary,
            context.run().ledger(),
            MirrorState.beginning(primary.seen(workspace.settings(), workspace.clock().instant())),
            workspace.settings()));
    MirrorLoad.catchUp(context, address, Optional.empty());
  }

  /**
   * Lets the mirror do without the primary's present versions of those periods that cannot be
   * copied. Damage shows only in copying, so a period that is named alone need only be behind.
   */
  static void skip(RunContext context, Address address, PeriodRange range) {
    Run run = context.run();
    context.replacer().finishInterrupted();
    MirrorPlan plan = MirrorPlan.read(context.workspace(), address, run.ledger());
    Set<PeriodId> periods = plan.primary().ledger().periods(Optional.of(range));
    if (periods.isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE, "The primary has no period in " + range + ". See: restate status");
    }
    Optional<Succession> succession = Succession.beginning(plan);
    Map<String, Integer> versions = new TreeMap<>();
    for (PeriodId period : periods) {
      plan.wanted(period)
          .filter(version -> plan.isBehind(period))
          .filter(
              version ->
                  range.first().equals(range.last())
                      || plan.obstacle(version).isPresent()
                      || succession.filter(back -> back.loses(period)).isPresent())
          .ifPresent(version -> versions.put(period.digits(), version.number()));
    }
    MirrorPlan skipping = plan.with(plan.state().skipping(versions));
    Succession.beginning(skipping).ifPresent(Succession::check);
    run.report()
        .note(
            versions.isEmpty()
                ? "No period in " + range + " needs to be skipped."
                : "The mirror does without the primary's version of "
                    + Wording.some(versions.keySet())
                    + ".");
    MirrorLoad.begin(run, context.extensions(), skipping);
    MirrorLoad.catchUp(context, address, Optional.of(range));
  }

  private static void catchUpIfPossible(RunContext context, MirrorState state) {
    try {
      MirrorLoad.catchUp(
          context,
          context
              .workspace()
              .settings()
              .section(MirrorSettings.class)
              .map(MirrorSettings::of)
              .orElse(Address.ofUri(state.seen().address())),
          Optional.empty());
    } catch (Failure e) {
      if (e.code() != ErrorCode.PRIMARY_UNREACHABLE && e.code() != ErrorCode.WRONG_LEDGER) {
        throw e;
      }
      // The wrong ledger may be the mirror's own, which nothing may build on.
      context.run().table().definition().checkLedger();
      LedgerPosition seen = MirrorState.of(context.run().ledger()).orElseThrow().seen().position();
      context
          .run()
          .report()
          .warn(
              e.getMessage().lines().findFirst().orElse("")
                  + "\nThe mirror last read the primary at "
                  + seen.at()
                  + ", after its run "
                  + seen.run()
                  + ". Later files are loaded if they are still in landing. Later corrections and rollbacks must be repeated.");
    }
  }
}
