package restate.extension.mirror;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.UniqueKey;

/**
 * The mirror's part of {@code verify}: its ledger against the primary's. The rest of {@code verify}
 * ties that ledger to the mirror's own archive and table.
 */
final class MirrorAudit {
  private MirrorAudit() {}

  static List<Discrepancy> perform(PrimaryUpstream primary, Ledger ledger) {
    MirrorPlan plan;
    try {
      plan = primary.readPlan(ledger);
    } catch (Failure e) {
      return List.of(Discrepancy.of(e.getMessage(), "restate load, once that is mended"));
    }
    if (!plan.newErasures().isEmpty()) {
      return List.of(
          Discrepancy.of(
              "the mirror has yet to erase what the primary has erased", "restate load"));
    }
    List<Discrepancy> found = new ArrayList<>();
    for (PeriodId period : plan.source().periods(Optional.empty())) {
      plan.wanted(period).flatMap(theirs -> compare(plan, theirs)).ifPresent(found::add);
    }
    plan.onlyInMirror().forEach(period -> found.add(onlyInMirror(plan, period)));
    if (found.isEmpty() && plan.hasOtherSubset() && !plan.dropRules().isEmpty()) {
      found.add(
          Discrepancy.of(
              "the mirror's archive may have records that its source.drop leaves out",
              "restate load"));
    }
    return found;
  }

  private static Discrepancy onlyInMirror(MirrorPlan plan, PeriodId period) {
    if (Succession.of(plan).isPresent()) {
      return Discrepancy.note(
          "The successor never copied period "
              + period
              + ". This table keeps it, and passes it on once it is the primary again. To have it there now, put its files in that landing, and load them.");
    }
    return Discrepancy.of(
        period,
        "the primary does not have this period",
        "put its files in the primary's landing, and load them there. Or, to delete its "
            + Wording.count(plan.own().rows(period), "row")
            + " from the mirror too, run this on the primary: restate reprocess --process-time "
            + period
            + " --empty");
  }

  private static Optional<Discrepancy> compare(MirrorPlan plan, Version theirs) {
    PeriodId period = theirs.processTime();
    if (plan.isSkipped(theirs)) {
      return Optional.of(
          Discrepancy.note(
              "Period " + period + " is not compared with the primary, because it was skipped."));
    }
    if (plan.isBehind(period)) {
      Optional<String> obstacle = plan.obstacle(theirs);
      return Optional.of(
          Discrepancy.of(
              period,
              "the mirror lacks the primary's version "
                  + theirs.number()
                  + obstacle.map(why -> ". " + why).orElse(""),
              obstacle.isPresent() ? MirrorPlan.remedy(period) : "restate load"));
    }
    Version latest = plan.source().period(period).current().orElseThrow();
    Version mine = plan.own().period(period).current().orElse(null);
    if (mine == null || hasSameCounts(plan, mine, latest)) {
      return Optional.empty();
    }
    String here =
        Wording.count(mine.rows(), "row")
            + " and "
            + Wording.count(mine.duplicateCount(), "duplicate");
    String there =
        Wording.number(latest.rows()) + " and " + Wording.number(latest.duplicateCount());
    return Optional.of(
        Discrepancy.of(
            period,
            "it has " + here + ", and on the primary " + there,
            "bring the periods before it up to date, and then: restate mirror repair --process-time "
                + period));
  }

  /**
   * Compares the rows of each event hour that both sides keep. The counts of a subset say nothing,
   * and neither do those of a primary that has yet to finish an erasure, apply a mask or find its
   * duplicates.
   */
  private static boolean hasSameCounts(MirrorPlan plan, Version mine, Version theirs) {
    Ledger primary = plan.source();
    RetentionCutoffs both = primary.cutoffs().raisedTo(plan.own().cutoffs());
    Predicate<Version.SourceFile> isSubset =
        file -> !plan.readSpec(theirs, file).shaping().equals(theirs.readSpecOf(file).shaping());
    return theirs.files().stream().anyMatch(isSubset)
        || !hiddenPaths(mine).equals(hiddenPaths(theirs))
        || primary.settings().unchecked().contains(theirs.processTime())
        || primary.maintenance().unfinished(Entry.ErasureIntent.class).isPresent()
        || hasOtherKeyTimes(plan, theirs)
        || both.kept(mine).equals(both.kept(theirs));
  }

  /** Times that differ only after their microseconds are one key in a table that ends there. */
  private static boolean hasOtherKeyTimes(MirrorPlan plan, Version theirs) {
    List<String> key = theirs.uniqueKey().map(UniqueKey::columns).orElse(List.of());
    return !plan.own()
            .binding()
            .map(Entry.Bound::microseconds)
            .equals(plan.source().binding().map(Entry.Bound::microseconds))
        && theirs.readSpecs().stream()
            .flatMap(spec -> spec.columns().stream())
            .anyMatch(column -> key.contains(column.name()) && column.type().isTime());
  }

  private static List<List<String>> hiddenPaths(Version version) {
    return version.files().stream().map(file -> version.readSpecOf(file).hiddenPaths()).toList();
  }
}
