package restate.extension.export;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import restate.model.Column;
import restate.sql.Template;

/**
 * The key of a table in PostgreSQL. It is a plain constraint, which also serves the readers'
 * queries, until a value is too long for an index. From then on, it has the hashes of the texts.
 */
record PostgresKey(ServingDatabase database, List<Column> key) {
  private static final String TOO_LONG = "54000";
  private static final String NO_REPLICA_IDENTITY = "55000";

  /** Completes a table that was created in this transaction. */
  void add() throws SQLException {
    Savepoint keyless = database.connection().setSavepoint();
    try {
      String constraint = ServingTable.keyConstraint(database, key);
      database.update(template("export/add-key").with("key", constraint).render());
    } catch (SQLException e) {
      if (!TOO_LONG.equals(e.getSQLState())) {
        throw e;
      }
      database.connection().rollback(keyless);
      addHashed();
    }
    addReplicaIdentity();
  }

  /**
   * Undoes the transaction that failed, and begins one that removes the cause. Returns false if the
   * key is not the cause, or the user may not alter it.
   */
  boolean mend(SQLException failure) throws SQLException {
    String state = failure.getSQLState();
    if (!TOO_LONG.equals(state) && !NO_REPLICA_IDENTITY.equals(state)) {
      return false;
    }
    database.connection().rollback();
    return TOO_LONG.equals(state) ? replaceByHashed() : addReplicaIdentity();
  }

  /** Only a primary key identifies rows by itself, and a published table needs that to delete. */
  @CanIgnoreReturnValue
  private boolean addReplicaIdentity() throws SQLException {
    boolean lacksOne = find("export/lacks-replica-identity", List.of(table())).isPresent();
    if (lacksOne) {
      database.update(template("export/add-replica-identity").render());
    }
    return lacksOne;
  }

  private boolean replaceByHashed() throws SQLException {
    Object names =
        database.connection().createArrayOf("text", key.stream().map(Column::name).toArray());
    Optional<String> plain = find("export/find-plain-key", List.of(table(), names));
    if (plain.isPresent()) {
      database.update(template("export/drop-key").with("key", database.name(plain.get())).render());
      addHashed();
    }
    return plain.isPresent();
  }

  private void addHashed() throws SQLException {
    database.update(
        template("export/add-hashed-key")
            .with("columns", key.stream().map(this::hashed).collect(joining(", ")))
            .with("nulls", database.dialect().equalNulls(database.connection().getMetaData()))
            .render());
  }

  private String hashed(Column column) {
    String name = database.name(column.name());
    return switch (column.type().kind()) {
      case STRING, VARCHAR, CHAR ->
          Template.named("export/hash-text").with("column", name).render();
      case BINARY -> "sha256(" + name + ")";
      default -> name;
    };
  }

  private Optional<String> find(String query, List<?> parameters) throws SQLException {
    try (PreparedStatement statement =
            database.prepare(Template.named(query).render(), parameters);
        ResultSet rows = statement.executeQuery()) {
      return rows.next() ? Optional.of(rows.getString(1)) : Optional.empty();
    }
  }

  private Template template(String name) {
    return Template.named(name).with("table", table());
  }

  private String table() {
    return database.table(database.settings().table());
  }
}
