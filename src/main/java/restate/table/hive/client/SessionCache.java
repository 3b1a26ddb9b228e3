package restate.table.hive.client;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Lets the tables of one process take turns on a connection. A session is passed on only if its
 * table succeeded and changed none of its settings. A failed run may have left the session's handle
 * in its state folder, and that table's next run would end the session, whoever was using it by
 * then.
 */
public final class SessionCache implements AutoCloseable {
  private final Map<Object, JdbcSession> free = new HashMap<>();
  private final Map<Object, JdbcSession> released = new HashMap<>();
  private final Set<String> unreachable = new HashSet<>();

  /** Ends one table's turn. */
  public void endTurn(boolean succeeded) {
    released.forEach(
        (key, session) ->
            Optional.ofNullable(succeeded ? free.put(key, session) : session)
                .ifPresent(JdbcSession::disconnect));
    released.clear();
  }

  @Override
  public void close() {
    endTurn(false);
    free.values().forEach(JdbcSession::disconnect);
    free.clear();
  }

  /**
   * A table that connects a second time wants to be rid of its first session, so that one is
   * closed.
   */
  Optional<JdbcSession> take(Object key) {
    endTurn(false);
    JdbcSession session = free.remove(key);
    if (session != null && !session.isAlive()) {
      session.disconnect();
      return Optional.empty();
    }
    return Optional.ofNullable(session);
  }

  void release(Object key, JdbcSession session) {
    Optional.ofNullable(released.put(key, session)).ifPresent(JdbcSession::disconnect);
  }

  /** Returns the servers that an earlier table has tried in vain, and so are tried only once. */
  Set<String> unreachable() {
    return unreachable;
  }
}
