package restate.expression;

/** An expression failed on a row. The message is a clause that has none of the row's values. */
public final class EvaluationException extends Exception {
  private final boolean costly;

  EvaluationException(String reason, boolean costly) {
    // There is no stack trace, because a file may have millions of bad rows.
    super(reason, null, false, false);
    this.costly = costly;
  }

  /** Returns true if a pattern was given up on, which takes too long to repeat for every row. */
  public boolean isCostly() {
    return costly;
  }
}
