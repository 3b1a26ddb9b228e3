package restate.extension.mirror;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.commit.Run;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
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
    if (MirrorState.of(run.ledger()).isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "This table has never followed a primary, so there is nothing to promote.");
    }
    Optional<Address> primary = MirrorSettings.primaryOf(run.settings(), run.ledger());
    if (primary.isEmpty() || forced) {
      context.replacer().finishInterrupted();
    } else {
      catchUpIfPossible(context, primary.get());
    }
    if (primary.isEmpty()) {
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
    Set<String> missed = new TreeSet<>(last.skipped().keySet());
    last.lacking(run.ledger()).forEach(period -> missed.add(period.digits()));
    if (!missed.isEmpty()) {
      run.report()
          .warn("The table lacks the primary's last version of " + Wording.some(missed) + ".");
    }
    last.promotedBy(run.stamp().number()).recordIn(run);
    String next =
        "This table is now a primary. Stop the old primary's schedule, put landing in this configuration in place of mirror, add the old primary's settings for reading files, and then: restate load";
    run.report().put(new ReportSection("promoted", last.seen().position(), List.of(next)));
  }

  /** Accepts the configured primary as it is now, and then loads from it. */
  static void follow(RunContext context, Address address) {
    Run run = context.run();
    Primary primary = PrimaryUpstream.at(context.tableContext(), address).read();
    MirrorFit.check(run.settings(), primary);
    MirrorState state = MirrorState.beginning(primary.seen(run.settings()));
    MirrorLoad.begin(
        run, context.extensions(), new MirrorPlan(primary, run.ledger(), state, run.settings()));
    MirrorLoad.catchUp(context, address, Optional.empty());
  }

  /**
   * Lets the mirror do without the primary's present versions of those periods that cannot be
   * copied. Damage shows only in copying, so a period that is named alone need only be behind.
   */
  static void skip(RunContext context, Address address, PeriodRange range) {
    Run run = context.run();
    context.replacer().finishInterrupted();
    MirrorPlan plan = PrimaryUpstream.at(context.tableContext(), address).readPlan(run.ledger());
    Optional<Succession> succession = Succession.beginning(plan);
    Map<String, Integer> versions = new TreeMap<>();
    for (PeriodId period : plan.primary().periodsIn(range)) {
      plan.wanted(period)
          .filter(version -> plan.isBehind(period))
          .filter(
              version ->
                  range.isSingle()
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

  private static void catchUpIfPossible(RunContext context, Address primary) {
    Run run = context.run();
    try {
      MirrorLoad.catchUp(context, primary, Optional.empty());
    } catch (Failure e) {
      if (e.code() != ErrorCode.PRIMARY_UNREACHABLE && e.code() != ErrorCode.WRONG_LEDGER) {
        throw e;
      }
      // The wrong ledger may be the mirror's own, which nothing may build on.
      run.table().definition().checkLedger();
      LedgerPosition seen = MirrorState.of(run.ledger()).orElseThrow().seen().position();
      run.report()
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
