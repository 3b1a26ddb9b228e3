package restate.extension.export;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import restate.model.ColumnType;

/**
 * A column as the serving database describes it.
 *
 * @param type a constant of {@link Types}
 * @param size the most characters, bytes or digits, or 0 if there is no limit
 * @param scale the digits after the point, of a number or a second
 * @param fillsItself whether it has a default, or is generated
 */
record StoredColumn(
    String name, int type, String typeName, int size, int scale, boolean fillsItself) {
  private static final List<Integer> WHOLE =
      List.of(Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT);
  private static final List<Integer> WHOLE_DIGITS = List.of(3, 5, 10, 19);
  private static final Set<Integer> TEXT =
      Set.of(Types.VARCHAR, Types.LONGVARCHAR, Types.NVARCHAR, Types.LONGNVARCHAR, Types.CLOB);
  private static final Set<Integer> BYTES =
      Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);

  /** Reads a row of {@link DatabaseMetaData#getColumns}. */
  static StoredColumn read(ResultSet row, SqlDialect dialect) throws SQLException {
    String typeName = row.getString("TYPE_NAME").toLowerCase(Locale.ROOT);
    int type = row.getInt("DATA_TYPE");
    int size = row.getInt("COLUMN_SIZE");
    int scale = row.getInt("DECIMAL_DIGITS");
    if (typeName.equals("timestamptz")) {
      type = Types.TIMESTAMP_WITH_TIMEZONE;
    } else if (dialect == SqlDialect.MYSQL && type == Types.TIMESTAMP) {
      // MySQL's timestamp follows the session's zone. A datetime's digits show only in its size.
      type = typeName.equals("datetime") ? type : Types.OTHER;
      scale = Math.max(size - "0000-00-00 00:00:00.".length(), 0);
    }
    String fallback = row.getString("COLUMN_DEF");
    return new StoredColumn(
        row.getString("COLUMN_NAME"),
        type,
        typeName,
        size,
        scale,
        (fallback != null && !fallback.equals("NULL"))
            || "YES".equals(row.getString("IS_AUTOINCREMENT")));
  }

  /** Returns true if the column's type keeps such values exactly, up to its length. */
  boolean holds(ColumnType wanted) {
    return switch (wanted.kind()) {
      case BOOLEAN -> type == Types.BOOLEAN || type == Types.BIT;
      case TINYINT -> holdsWhole(0);
      case SMALLINT -> holdsWhole(1);
      case INT -> holdsWhole(2);
      case BIGINT -> holdsWhole(3);
      case FLOAT -> type == Types.REAL || type == Types.FLOAT || type == Types.DOUBLE;
      case DOUBLE -> type == Types.FLOAT || type == Types.DOUBLE;
      case DECIMAL -> holdsDigits(wanted.size() - wanted.scale(), wanted.scale());
      case STRING, VARCHAR, CHAR -> TEXT.contains(type);
      case BINARY -> BYTES.contains(type);
      case DATE -> type == Types.DATE;
      case TIMESTAMP -> type == Types.TIMESTAMP || isZoned();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE, ARRAY, MAP, STRUCT -> false;
    };
  }

  boolean isZoned() {
    return type == Types.TIMESTAMP_WITH_TIMEZONE;
  }

  /** Returns the type for a message. */
  String spelled() {
    return isDecimal() && size > 0 ? typeName + "(" + size + "," + scale + ")" : typeName;
  }

  private boolean holdsWhole(int rank) {
    return WHOLE.indexOf(type) >= rank || holdsDigits(WHOLE_DIGITS.get(rank), 0);
  }

  private boolean holdsDigits(int whole, int fraction) {
    return isDecimal() && (size == 0 || (scale >= fraction && size - scale >= whole));
  }

  private boolean isDecimal() {
    return type == Types.NUMERIC || type == Types.DECIMAL;
  }
}
