package restate.extension.completeness;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import restate.extension.completeness.forecast.Nowcast;

/**
 * The hours that get no marker because of their estimates. A run judges only the hours whose
 * verdict may have changed, so that its cost does not grow with the table's history.
 */
record HeldHours(HourRule rule, Arrivals arrivals) {
  /**
   * Returns those of the candidates that fail the rule.
   *
   * @param settled the hours that an earlier run has judged by this rule, and whose verdict stands
   * @param held those of them that failed
   */
  RangeSet<Long> among(RangeSet<Long> candidates, RangeSet<Long> settled, RangeSet<Long> held) {
    if (!rule.needsEstimate() || arrivals.periods().isEmpty()) {
      return rule.needsEstimate() ? candidates : TreeRangeSet.create();
    }

    RangeSet<Long> open = TreeRangeSet.create(candidates);
    open.removeAll(settled);
    RangeSet<Long> failing = TreeRangeSet.create(held);
    failing.removeAll(settled.complement());
    if (!open.isEmpty()) {
      Estimator estimator =
          new Estimator(arrivals, open.span().lowerEndpoint(), new Nowcast.Fits());
      open.asRanges().stream()
          .flatMap(range -> ContiguousSet.create(range, DiscreteDomain.longs()).stream())
          .filter(hour -> !rule.blocks(estimator, hour).isEmpty())
          .forEach(hour -> failing.add(Range.closedOpen(hour, hour + 1)));
    }
    return failing;
  }
}
