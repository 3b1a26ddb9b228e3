package restate.extension.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.PGCopyOutputStream;
import restate.sql.Template;

/** Writes to PostgreSQL with COPY. It refuses what it cannot keep, so the counts are the proof. */
record CopyWriter(ServingTable table) {

  /** Removes the difference. Returns false if the table does not have the rollup's rows then. */
  boolean apply(RowDifference difference) throws SQLException, IOException {
    RowSpool stale = difference.stale();
    long deleted = difference.allAreStale() ? table.delete(difference.times()) : delete(stale);
    return deleted == stale.size()
        && copy(table.template("export/copy-rows"), table.columns(), difference.missing())
            == difference.missing().size();
  }

  /** Inserts rows while they are read. Returns their number, or empty if not all were kept. */
  OptionalLong stream(RollupLines rows) throws SQLException, IOException {
    PGCopyOutputStream copy =
        new PGCopyOutputStream(
            api().copyIn(withColumns(table.template("export/copy-rows"), table.columns())));
    long[] sent = {0};
    try {
      rows.forEach(
          line -> {
            byte[] bytes = (line + '\n').getBytes(UTF_8);
            copy.writeToCopy(bytes, 0, bytes.length);
            sent[0]++;
          });
      return copy.endCopy() == sent[0] ? OptionalLong.of(sent[0]) : OptionalLong.empty();
    } finally {
      // The connection takes nothing else, not even a rollback, until the COPY has ended.
      if (copy.isActive()) {
        copy.cancelCopy();
      }
    }
  }

  /**
   * Plain equality can use the key's index, but matches no null. Equality of arrays does, and can
   * still be hashed, which IS NOT DISTINCT FROM cannot.
   */
  private long delete(RowSpool keys) throws SQLException, IOException {
    if (keys.size() == 0) {
      return 0;
    }
    ServingDatabase database = table.database();
    database.update(
        table.template("export/create-stale").with("columns", table.names(table.key())).render());
    copy(Template.named("export/copy-rows").with("table", "restate_stale"), table.key(), keys);
    database.update(Template.named("export/analyze-stale").render());
    long deleted = deleteWhere(eachKey(name -> "served." + name + " = stale." + name));
    if (deleted < keys.size()) {
      String time = database.name(table.key().get(0).name());
      String sameKey = eachKey(name -> "ARRAY[served." + name + "] = ARRAY[stale." + name + "]");
      deleted += deleteWhere("served." + time + " = stale." + time + " AND " + sameKey);
    }
    return deleted;
  }

  private long deleteWhere(String same) throws SQLException {
    return table
        .database()
        .update(table.template("export/delete-stale").with("same", same).render());
  }

  private String eachKey(UnaryOperator<String> condition) {
    return table.key().stream()
        .map(column -> condition.apply(table.database().name(column.name())))
        .collect(joining(" AND "));
  }

  @CanIgnoreReturnValue
  private long copy(Template statement, List<ExportColumn> columns, RowSpool rows)
      throws SQLException, IOException {
    return api().copyIn(withColumns(statement, columns), rows.bytes());
  }

  private String withColumns(Template statement, List<ExportColumn> columns) {
    return statement.with("columns", table.names(columns)).render();
  }

  private CopyManager api() throws SQLException {
    return table.database().connection().unwrap(PGConnection.class).getCopyAPI();
  }
}
