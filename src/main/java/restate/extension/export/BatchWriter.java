package restate.extension.export;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes to any database with batches of plain statements. Some databases round or cut a value
 * without an error, so the proof is to read the rows back.
 */
record BatchWriter(ServingTable table) {
  private static final int ROWS_PER_BATCH = 5_000;

  /** Removes the difference. Returns false if the table does not have the rollup's rows then. */
  boolean apply(RowDifference difference) throws SQLException, IOException {
    if (difference.allAreStale()) {
      table.delete(difference.times());
    } else {
      try (Batches deletes = new Batches(table.database())) {
        difference.stale().forEach(key -> delete(key, deletes));
        deletes.send();
      }
    }
    String insert =
        table
            .template("export/insert-row")
            .with("columns", table.names(table.columns()))
            .with("values", String.join(", ", Collections.nCopies(table.columns().size(), "?")))
            .render();
    try (Batches inserts = new Batches(table.database())) {
      difference.missing().forEach(row -> inserts.add(insert, () -> insert, table.columns(), row));
      inserts.send();
    }
    return difference.isGone();
  }

  /**
   * No condition matches nulls in every database, so each pattern of nulls has its own statement.
   */
  private void delete(List<@Nullable String> key, Batches batches) throws SQLException {
    List<ExportColumn> columns = new ArrayList<>();
    List<@Nullable String> values = new ArrayList<>();
    StringJoiner condition = new StringJoiner(" AND ");
    for (int at = 0; at < key.size(); at++) {
      ExportColumn column = table.key().get(at);
      condition.add(
          table.database().name(column.name()) + (key.get(at) == null ? " IS NULL" : " = ?"));
      if (key.get(at) != null) {
        columns.add(column);
        values.add(key.get(at));
      }
    }
    batches.add(
        condition.toString(),
        () -> table.template("export/delete-row").with("key", condition.toString()).render(),
        columns,
        values);
  }

  /** Prepared statements, with the rows that they have yet to send. */
  private static final class Batches implements AutoCloseable {
    private final ServingDatabase database;
    private final Map<String, PreparedStatement> statements = new LinkedHashMap<>();
    private int waiting;

    Batches(ServingDatabase database) {
      this.database = database;
    }

    void add(
        String id, Supplier<String> sql, List<ExportColumn> columns, List<@Nullable String> values)
        throws SQLException {
      PreparedStatement statement = statements.get(id);
      if (statement == null) {
        statement = database.prepare(sql.get(), List.of());
        statements.put(id, statement);
      }
      for (int at = 0; at < columns.size(); at++) {
        columns.get(at).bind(statement, at + 1, values.get(at));
      }
      statement.addBatch();
      if (++waiting == ROWS_PER_BATCH) {
        send();
      }
    }

    void send() throws SQLException {
      for (PreparedStatement statement : statements.values()) {
        statement.executeBatch();
      }
      waiting = 0;
    }

    @Override
    public void close() throws SQLException {
      for (PreparedStatement statement : statements.values()) {
        statement.close();
      }
    }
  }
}
