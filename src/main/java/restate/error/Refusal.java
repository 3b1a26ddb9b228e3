package restate.error;

/**
 * Thrown when one period's input cannot be used. That period keeps the rows that it had, and the
 * other periods go on.
 */
public final class Refusal extends RuntimeException {
  private final long badRows;

  public Refusal(String message) {
    this(message, 0);
  }

  public Refusal(String message, long badRows) {
    super(message);
    this.badRows = badRows;
  }

  public long badRows() {
    return badRows;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
