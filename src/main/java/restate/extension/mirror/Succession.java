package restate.extension.mirror;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.PrivacyHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PrivacyRules;
import restate.rows.mask.Concealer;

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
    return MirrorState.following(plan.own()).isPresent() ? Optional.empty() : of(plan);
  }

  /** Fails if following would take rows, a change or a mask from this table. */
  void check() {
    PrivacyRules lost =
        new Concealer(PrivacyHistory.of(plan.own()).rules())
            .missingFrom(plan.primary().privacyRules());
    if (!lost.equals(PrivacyRules.NONE)) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The new primary lacks "
              + Wording.printable(String.join(", ", lost.names()))
              + ". Nothing was changed.\nAdd that to its configuration, and run this there: restate reprocess --stale\nTo do without: restate mirror follow --reason TEXT");
    }
    List<PeriodId> replaced =
        plan.behind().stream().filter(period -> plan.own().summary(period).isPresent()).toList();
    List<PeriodId> thinned = replaced.stream().filter(this::gainsDropRules).toList();
    if (!thinned.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Following would read "
              + Wording.some(thinned)
              + " again with rules of source.drop that this table did not have then. Nothing was changed."
              + "\nTo keep those rows, take source.drop out of this configuration. If the new primary was a subset, take its own rules out too, put the whole files in its landing, and run this there: restate reprocess --stale"
              + choices(thinned));
    }
    List<PeriodId> undone = replaced.stream().filter(this::isUndone).toList();
    if (!undone.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "This table has changes to "
              + Wording.some(undone)
              + " that its successor never copied, and following would undo them. Nothing was changed."
              + "\nRepeat them on the new primary, and load again."
              + choices(undone));
    }
  }

  /** Returns true if following would take rows or a change from the period. */
  boolean loses(PeriodId period) {
    return gainsDropRules(period) || (plan.own().summary(period).isPresent() && isUndone(period));
  }

  private static String choices(List<PeriodId> periods) {
    return "\nTo keep this table's versions as they are: restate mirror skip --process-time "
        + periods.get(0)
        + ".."
        + periods.get(periods.size() - 1)
        + " --reason TEXT\nTo take the successor's, and lose the rows: restate mirror follow --reason TEXT";
  }

  /** Nothing is undone if the successor has since loaded all the period's files, and more. */
  private boolean isUndone(PeriodId period) {
    Version theirs = plan.wanted(period).orElseThrow();
    return isNewerHere(period)
        && plan.own()
            .period(period)
            .beforeErasures()
            .filter(mine -> mine.kind() == Version.Kind.LOAD || mine.kind().isAddition())
            .filter(mine -> plan.includes(theirs, mine))
            .isEmpty();
  }

  /** Returns true if following would read a file of this table again, with more rules. */
  private boolean gainsDropRules(PeriodId period) {
    Version theirs = plan.wanted(period).orElseThrow();
    Version mine = plan.own().period(period).current().orElse(null);
    return mine != null
        && mine.files().stream().anyMatch(file -> gainsDropRules(mine, theirs, file));
  }

  private boolean gainsDropRules(Version mine, Version theirs, Version.SourceFile file) {
    return MirrorPlan.twinIn(theirs, file)
        .map(twin -> plan.readSpec(theirs, twin).shaping().drop())
        .filter(rules -> !mine.readSpecOf(file).shaping().drop().containsAll(rules))
        .isPresent();
  }

  /** A period that differs, and that the successor has not changed by itself, has changed here. */
  private boolean isNewerHere(PeriodId period) {
    return plan.source().summary(period).orElseThrow().run() <= requireNonNull(successor.promoted())
        || plan.own().summary(period).orElseThrow().run() > successor.seen().position().run()
        || successor.mayHaveMissed(period);
  }
}
