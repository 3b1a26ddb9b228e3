/**
 * The arithmetic of the estimate. It sees only counts, and knows nothing of the ledger. With {@code
 * grain: day}, read "day" for "hour".
 *
 * <p>The method is the same for every feed. It makes many candidate forecasts of the rows that are
 * still to come, and lets the table's own history weigh them.
 *
 * <ol>
 *   <li><b>Delay.</b> The row counts form a triangle of event hour by lag. A chain ladder takes the
 *       growth from each lag to the next, which gives the share that has arrived by each lag. Three
 *       curves forget old arrivals slowly, and give little weight to an hour whose rows came in a
 *       most unusual order, as after an outage: a plain one, one in which each lag has its own
 *       rhythm, and one that follows a backlog as it builds up or clears. A fourth forgets quickly.
 *   <li><b>Size.</b> As in the Cape Cod method, the hours before give a prior for the hour's final
 *       size. There are priors with a short and a long memory, and one with a trend.
 *   <li><b>Rhythm.</b> Delay and size have factors for the time of day and the day of the week. A
 *       factor leaves 1 only as far as the history bears it out (Bühlmann-Straub credibility).
 *   <li><b>Candidates.</b> A candidate joins one curve and one prior. The pure chain ladder divides
 *       the rows so far by their share. Pure Bornhuetter-Ferguson takes the rows to come from the
 *       prior alone. Others lie between the two, or expect a slow start to be made up later.
 *   <li><b>Weights.</b> Each candidate is replayed at the last 56 cut-offs, and compared with what
 *       has arrived since. A replay is fitted only to the rows up to its cut-off, however few,
 *       because a fit that has seen the answer makes its errors look too small. The estimate is the
 *       mean of the candidates, weighted by the likelihood of their errors.
 * </ol>
 *
 * <p>The 90% range adds three sources of error as variances. It does not anticipate an outage.
 *
 * <ul>
 *   <li>The blend's errors in the replays, for hours of about the same age. They are scaled down as
 *       far as today's curves rest on more hours than those of the replays did.
 *   <li>The candidates' disagreement about this hour. It widens the range at once when an hour is
 *       unlike those that were replayed, as in a surge or after a change of delay.
 *   <li>In a table that is younger than its horizon, the rows that may come at lags which have
 *       never been seen. These raise only the upper end: the estimate does not expect them. Their
 *       size assumes that arrivals thin out with the square of the lag, so a much heavier tail is
 *       still missed.
 * </ul>
 *
 * <p>A fit looks at the hours within the horizon and the three weeks before them, or twelve weeks
 * with {@code grain: day}, so its cost does not grow with the table. Each hour contributes only the
 * lags before its first period that was not loaded.
 *
 * <p>The backtest scores the five newest hours at each cut-off against the rows that they have
 * today. Its error is the distance from that count. Its range score is the range's width plus 20
 * times the distance by which it missed, so a range cannot gain by being wide. Both are shares of
 * today's count. To judge a change of method, run {@code TriangleScoresTest} on triangles that
 * played no part in choosing it.
 */
@NullMarked
package restate.extension.completeness.forecast;

import org.jspecify.annotations.NullMarked;
