package restate.extension.export;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.sql.Template;

/**
 * The table {@code restate_exports}, which has a row for each exported table of its schema. The row
 * changes in the same transaction as the table, so it says which run the table shows.
 */
record RunTable(ServingDatabase database) {
  static final String NAME = "restate_exports";

  /**
   * What a table shows.
   *
   * @param ledger the id of the ledger that sent it
   * @param position where that ledger stood then
   */
  record Mark(String rollup, long run, String ledger, String position) {}

  /** Creates the table if it is missing, and commits that. */
  void create() throws SQLException {
    if (database.describe(NAME).isEmpty()) {
      database.update(sql("export/create-runs"));
      database.connection().commit();
    }
  }

  Optional<Mark> read() throws SQLException {
    if (database.describe(NAME).isEmpty()) {
      return Optional.empty();
    }
    try (PreparedStatement query = database.prepare(sql("export/read-run"), List.of(table()));
        ResultSet row = query.executeQuery()) {
      return row.next()
          ? Optional.of(
              new Mark(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)))
          : Optional.empty();
    }
  }

  void forget() throws SQLException {
    database.update(sql("export/forget-run"), table());
  }

  /** Replaces the mark, and holds its lock until the commit. Fails if it is no longer that one. */
  void advance(Optional<Mark> from, Mark to) throws SQLException {
    List<Object> values =
        Lists.newArrayList(to.rollup(), to.run(), to.ledger(), to.position(), table());
    from.ifPresent(old -> values.add(old.position()));
    long changed;
    try {
      changed =
          database.update(
              sql(from.isPresent() ? "export/next-run" : "export/first-run"), values.toArray());
    } catch (SQLException e) {
      if (!Strings.nullToEmpty(e.getSQLState()).startsWith("23")) {
        throw e;
      }
      changed = 0;
    }
    if (changed != 1) {
      throw new Failure(
          ErrorCode.EXPORT_FAILED,
          "Another run has written to the table meanwhile, so this one sent nothing.");
    }
  }

  private String table() {
    return database.settings().table();
  }

  private String sql(String template) {
    return Template.named(template).with("runs", database.table(NAME)).render();
  }
}
