package restate.extension.export;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import restate.model.ColumnType;

/** What differs between databases: the names of types, and the key of a new table. */
enum SqlDialect {
  POSTGRESQL,
  MYSQL,

  /** Any other database, which is spoken to in standard SQL. */
  STANDARD;

  /** PostgreSQL can count nulls as equal in a key from this version on. */
  private static final int NULLS_NOT_DISTINCT = 15;

  static SqlDialect of(DatabaseMetaData database) throws SQLException {
    return switch (database.getDatabaseProductName()) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MySQL", "MariaDB" -> MYSQL;
      default -> STANDARD;
    };
  }

  /** Returns the type with which a column is created. */
  String typeOf(ColumnType type, boolean inKey, DatabaseMetaData database) throws SQLException {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, BIGINT, DATE -> type.toString();
      case TINYINT -> "smallint";
      case INT -> "integer";
      // MySQL sends only six digits of a float.
      case FLOAT -> this == MYSQL ? "double precision" : "real";
      case DOUBLE -> "double precision";
      case DECIMAL -> "numeric(" + type.size() + "," + type.scale() + ")";
      case TIMESTAMP -> this == MYSQL ? "datetime(6)" : "timestamp";
      case STRING, VARCHAR, CHAR -> text(inKey, database);
      case BINARY ->
          switch (this) {
            case POSTGRESQL -> "bytea";
            case MYSQL -> inKey ? "varbinary(255)" : "longblob";
            case STANDARD -> "varbinary(4000)";
          };
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE, ARRAY, MAP, STRUCT ->
          throw new IllegalArgumentException("No derived table has a " + type);
    };
  }

  /** Returns the key's constraint. A primary key could not hold the nulls that a rollup's may. */
  String keyConstraint(String columns, boolean mayHaveNulls, DatabaseMetaData database)
      throws SQLException {
    return (mayHaveNulls ? "UNIQUE " + equalNulls(database) : "PRIMARY KEY ") + "(" + columns + ")";
  }

  /** Returns the clause that makes nulls equal in a unique key, if the database has one. */
  String equalNulls(DatabaseMetaData database) throws SQLException {
    return this == POSTGRESQL && database.getDatabaseMajorVersion() >= NULLS_NOT_DISTINCT
        ? "NULLS NOT DISTINCT "
        : "";
  }

  /** MySQL's usual collations take keys that differ in case or in trailing spaces for one key. */
  private String text(boolean inKey, DatabaseMetaData database) throws SQLException {
    return switch (this) {
      case POSTGRESQL -> "text";
      case MYSQL ->
          (inKey ? "varchar(191)" : "longtext")
              + " CHARACTER SET utf8mb4 COLLATE "
              + (database.getDatabaseProductVersion().contains("MariaDB")
                  ? "utf8mb4_nopad_bin"
                  : "utf8mb4_0900_bin");
      case STANDARD -> "varchar(4000)";
    };
  }
}
