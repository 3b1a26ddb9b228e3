package restate.table.hive;

import java.util.List;
import java.util.Optional;
import restate.sql.ResultSink;
import restate.sql.Template;
import restate.table.SqlDatabase;
import restate.table.SqlEngine;
import restate.table.TableChange;
import restate.table.hive.client.HiveSession;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StatementChange;

/** Runs the SQL of extensions in the table's own session. */
record HiveSqlEngine(HiveTable table) implements SqlEngine {
  /**
   * Hive 4 would hold the whole result in the server's heap before it sends a row (HIVE-29632).
   * Only transactional tables need that, and the extensions stream none.
   */
  private static final String CACHING = "hive.fetch.task.caching";

  @Override
  public List<List<String>> rows(String query) {
    return table.session().rows(query);
  }

  @Override
  public void stream(String query, ResultSink sink) {
    HiveSession session = table.session();
    boolean turnedOff = session.isOn(CACHING) && session.trySet(caching(false)).isEmpty();
    try {
      session.stream(query, sink);
    } finally {
      if (turnedOff) {
        session.trySet(caching(true));
      }
    }
  }

  @Override
  public Optional<String> tryOut(String statement) {
    return table
        .session()
        .trySet(statement)
        .flatMap(HiveSession::serverError)
        .map(HiveSession.ServerError::message);
  }

  @Override
  public Optional<String> setting(String key) {
    return table.session().setting(key);
  }

  @Override
  public void executeOnScratch(String statement) {
    table.session().execute(statement);
  }

  @Override
  public boolean isOffline() {
    return table.isOffline();
  }

  @Override
  public SqlDatabase database() {
    return new HiveDatabase(table);
  }

  @Override
  public void execute(String statement) {
    table.execute(statement);
  }

  @Override
  public TableChange newChange(List<String> statements) {
    return new StatementChange(table, statements);
  }

  private static String caching(boolean on) {
    return Template.named("hive/set").with("setting", CACHING + "=" + on).render();
  }
}
