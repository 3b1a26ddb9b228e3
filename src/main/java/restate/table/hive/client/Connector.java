package restate.table.hive.client;

import java.util.Optional;

/** Opens sessions on one Hive server. */
public interface Connector {
  /** Returns the hosts of the configured URL; empty for the local Hive. */
  Optional<String> server();

  /** Returns true for a local Hive that has never run, and so has no tables. It is not started. */
  boolean isKnownEmpty();

  /** Connects, and first starts the local Hive if need be. */
  HiveSession connectForQuery();

  /** Connects as {@link #connectForQuery} does, and adds the settings that loads need. */
  HiveSession connectForWriting();

  /** Returns a connector that tries only once, for work that can do without Hive. */
  default Connector withoutRetries() {
    return this;
  }

  /** Cancels the running statement, and lets no other start. It is called from another thread. */
  default void cancel() {}
}
