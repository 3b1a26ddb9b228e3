/**
 * Estimates from the ledger alone how complete each event hour is, and gates readers on that.
 *
 * <p>The rows of each event hour and period form a triangle, from which {@code forecast} estimates
 * the rows still to come. An hour contributes only the lags before its first missing period. If the
 * newest period ends partway through an hour, older hours are compared at that same age. An hour
 * before the first period is estimated as what the table will hold, which may lack rows that were
 * collected earlier.
 *
 * <p>Where there is no estimate, or rows come after the default horizon, the default rule of {@code
 * wait} goes by how late the rows of the last 24 periods were. If half of a typical period's rows
 * are six hours old, an hour is half complete until its sixth hour. Rows beyond the default horizon
 * count if they are over 5% of the feed.
 *
 * <p>{@code wait} and the markers obey the same blockers. A marker is removed before its hour's
 * rows are replaced, so that no scheduler starts on rows that are about to change.
 */
@NullMarked
package restate.extension.completeness;

import org.jspecify.annotations.NullMarked;
