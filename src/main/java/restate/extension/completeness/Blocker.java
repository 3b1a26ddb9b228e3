package restate.extension.completeness;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.model.PeriodId;

/**
 * Something that keeps event hours from passing. Both {@code wait} and the markers obey it.
 *
 * @param reason its name in JSON. Other extensions add reasons of their own.
 * @param period the period that causes it, or the first of several
 */
record Blocker(String reason, RangeSet<Long> hours, @Nullable PeriodId period, String message) {
  static final String WATERMARK = "watermark";
  static final String BEFORE_FEED = "before-feed";
  static final String EXPIRED = "expired";
  static final String GAP = "gap";
  static final String SENDER = "sender";
  static final String REFUSED = "refused";
  static final String PENDING = "pending";
  static final String UNFINISHED = "unfinished";
  static final String DIFFERENCE = "difference";
  static final String NO_ESTIMATE = "no-estimate";
  static final String INCOMPLETE = "incomplete";
  static final String LOW_VOLUME = "low-volume";

  Blocker(String reason, Range<Long> hours, String message) {
    this(reason, ImmutableRangeSet.of(hours), null, message);
  }

  /** Returns the hours that any of these block. */
  static RangeSet<Long> union(Stream<Blocker> blockers) {
    RangeSet<Long> hours = TreeRangeSet.create();
    blockers.forEach(blocker -> hours.addAll(blocker.hours));
    return hours;
  }

  /** Returns true if its hours are outside the table's range, where no estimate adds anything. */
  boolean isOutOfRange() {
    return Set.of(BEFORE_FEED, EXPIRED, WATERMARK).contains(reason);
  }
}
