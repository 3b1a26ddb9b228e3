package restate.table;

/** One try at a change. What it writes is named by its id, so that no two attempts share a file. */
public interface Attempt extends AutoCloseable {
  String id();

  /**
   * Adds a clean-up of something that the change reads. It is skipped if the change may still land,
   * because a server could take missing files for no rows.
   */
  void onClose(Runnable cleanUp);

  /** Adds a clean-up that is never skipped, because it finds out for itself what is safe. */
  void onAnyClose(Runnable cleanUp);

  /** Prepares the change, records its intent, publishes it and proves it. */
  void publish(String subject, Runnable recordIntent, TableChange change);

  /** Makes a change whose intent is in the ledger already, or that is safe without one. */
  default void publish(String subject, TableChange change) {
    publish(subject, () -> {}, change);
  }

  @Override
  void close();
}
