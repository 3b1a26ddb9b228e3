package restate.model;

/** Receives a reader's rows and rejects, in file order and on the thread that called the reader. */
@FunctionalInterface
public interface RowSink {
  void rows(RowBatch rows);

  default void reject(Reject reject) {}

  /** Is called for each record that a row step leaves out. */
  default void dropped() {}

  /** Returns false if the rows are only looked through, so that a time may lack its zone. */
  default boolean needsWholeTimes() {
    return true;
  }
}
