package restate.simulation;

import java.util.Optional;
import java.util.function.Supplier;
import restate.table.hive.client.Connector;
import restate.table.hive.client.HiveSession;

/** Stands for a server whose sessions come from a supplier. */
record SessionConnector(Supplier<HiveSession> sessions) implements Connector {
  @Override
  public Optional<String> server() {
    return Optional.of("memory");
  }

  @Override
  public boolean isKnownEmpty() {
    return false;
  }

  @Override
  public HiveSession connectForQuery() {
    return sessions.get();
  }

  @Override
  public HiveSession connectForWriting() {
    return sessions.get();
  }
}
