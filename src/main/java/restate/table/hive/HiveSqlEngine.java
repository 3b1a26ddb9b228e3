package restate.table.hive;

import java.util.List;
import restate.sql.ResultSink;
import restate.table.SqlEngine;
import restate.table.TableChange;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StatementChange;

/** Runs the SQL of extensions in the table's own session. */
record HiveSqlEngine(HiveTable table) implements SqlEngine {
  @Override
  public List<List<String>> rows(String query) {
    return table.session().rows(query);
  }

  @Override
  public void stream(String query, ResultSink sink) {
    table.session().stream(query, sink);
  }

  @Override
  public void execute(String statement) {
    table.execute(statement);
  }

  @Override
  public TableChange newChange(List<String> statements) {
    return new StatementChange(table, statements);
  }
}
