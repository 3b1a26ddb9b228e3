package restate.report;

/**
 * Something that restate wrote, and in which erased values may outlast an erasure.
 *
 * @param until when they go, or what makes them go
 */
public record Remainder(String what, String until) {
  /** Returns it as a sentence or two. */
  public String line() {
    return what + ". Until: " + until;
  }
}
