package restate.table.hive;

import java.util.Optional;
import restate.config.Configuration;
import restate.storage.Login;
import restate.table.TableCatalog;
import restate.table.TableKind;
import restate.table.hive.client.JdbcConnector;
import restate.table.hive.client.SessionCache;

/** Tables in Hive, which are reached through a HiveServer2. */
public final class HiveTableKind implements TableKind {
  private Optional<SessionCache> sessions = Optional.empty();

  @Override
  public boolean serves(Configuration configuration) {
    return true;
  }

  @Override
  public TableCatalog catalog(Configuration configuration, Login login) {
    return new HiveCatalog(new JdbcConnector(configuration.hive(), login, sessions));
  }

  @Override
  public void shareConnections(boolean share) {
    sessions.ifPresent(SessionCache::close);
    sessions = share ? Optional.of(new SessionCache()) : Optional.empty();
  }

  @Override
  public void endTurn(boolean succeeded) {
    sessions.ifPresent(shared -> shared.endTurn(succeeded));
  }
}
