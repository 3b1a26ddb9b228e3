package restate.extension.completeness.forecast;

/** How much of an hour's rows a model of delay expects by each lag. */
interface ArrivalShares {
  /** Returns the share of the hour's rows that is expected in its first columns. */
  double share(long hour, int columns);
}
