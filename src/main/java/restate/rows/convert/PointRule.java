package restate.rows.convert;

/** When a point in a number is known to be the decimal mark. */
enum PointRule {
  ALWAYS,
  /** A point is the decimal mark unless it could separate thousands, as in 1.234. */
  UNLESS_DOUBTFUL,
  NEVER;

  boolean allows(int wholeDigits, int fractionDigits, long whole) {
    return this == ALWAYS
        || (this == UNLESS_DOUBTFUL && (fractionDigits != 3 || wholeDigits > 3 || whole == 0));
  }
}
