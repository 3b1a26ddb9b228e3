package restate.extension.mirror;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.report.RunReport;

/**
 * What a former primary would lose by following the mirror that was promoted in its place.
 *
 * @param successor that table's state at its promotion
 */
record Succession(MirrorPlan plan, MirrorState successor) {

  /** Returns empty unless the plan's primary was promoted from a mirror of the plan's own table. */
  static Optional<Succession> of(MirrorPlan plan) {
    return plan.primary().succeeds(plan.own()).map(state -> new Succession(plan, state));
  }

  /** Returns empty too if the table follows its successor already. */
  static Optional<Succession> beginning(MirrorPlan plan) {
    return MirrorState.of(plan.own()).filter(state -> !state.isPromoted()).isPresent()
        ? Optional.empty()
        : of(plan);
  }

  /** Fails if drop rules would take rows from this table, and warns of changes that are undone. */
  void check(RunReport report) {
    List<ProcessTime> replaced =
        plan.behind().stream().filter(period -> plan.own().summary(period).isPresent()).toList();
    List<ProcessTime> thinned = replaced.stream().filter(this::gainsDropRules).toList();
    if (!thinned.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Following would read "
              + Wording.some(thinned)
              + " again with rules of source.drop that this table did not have then. Nothing was changed."
              + "\nTo keep those rows, take source.drop out of this configuration. If the new primary was a subset, take its own rules out too, and run this there: restate reprocess --stale"
              + "\nTo keep this table's versions as they are: restate mirror skip --process-time "
              + thinned.get(0)
              + ".."
              + thinned.get(thinned.size() - 1)
              + " --reason TEXT"
              + "\nTo lose the rows: restate mirror follow --reason TEXT");
    }
    List<ProcessTime> undone = replaced.stream().filter(this::isNewerHere).toList();
    if (!undone.isEmpty()) {
      report.warn(
          "This table has changes to "
              + Wording.some(undone)
              + " that its successor never copied. The successor's versions replace those, whose files stay in this archive. Repeat any correction on the new primary.");
    }
  }

  /** Returns true if following would read a file of this table again, with more rules. */
  boolean gainsDropRules(ProcessTime period) {
    Version theirs = plan.wanted(period).orElseThrow();
    return plan.own()
        .period(period)
        .current()
        .filter(mine -> gainsDropRules(mine, theirs))
        .isPresent();
  }

  private boolean gainsDropRules(Version mine, Version theirs) {
    return mine.files().stream()
        .anyMatch(
            file ->
                theirs
                    .file(file.name())
                    .filter(file::hasSameBytes)
                    .map(same -> plan.readSpec(theirs, same).shaping().drop())
                    .filter(rules -> !mine.readSpecOf(file).shaping().drop().containsAll(rules))
                    .isPresent());
  }

  /** A period that differs, and that the successor has not changed by itself, has changed here. */
  private boolean isNewerHere(ProcessTime period) {
    return plan.primary().ledger().summary(period).orElseThrow().run()
            <= requireNonNull(successor.promoted())
        || plan.own().summary(period).orElseThrow().run() > successor.seen().position().run()
        || successor.mayHaveMissed(period);
  }
}
