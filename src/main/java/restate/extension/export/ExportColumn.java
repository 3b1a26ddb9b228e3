package restate.extension.export;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.HiveTime;

/**
 * Converts one column's values. Between Hive and the database a value is text in one spelling, so
 * equal values have equal text, and nothing passes through a time zone or a double.
 */
record ExportColumn(
    Column column, StoredColumn stored, SqlDialect dialect, boolean truncatesTimes) {
  private static final int WHOLE_SECONDS = "0000-00-00 00:00:00".length();

  String name() {
    return column.name();
  }

  /** Spells a value from Hive, or fails if the database would not keep it exactly. */
  @Nullable String fromHive(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (column.type().kind()) {
      case TIMESTAMP -> time(value.toString());
      case DECIMAL -> plain((BigDecimal) value);
      case BINARY -> hex(Base64.getDecoder().decode(value.toString()));
      case STRING, VARCHAR, CHAR -> text(value.toString());
      default -> value.toString();
    };
  }

  /** Spells a value of the database. */
  @Nullable String read(ResultSet row, int at) throws SQLException {
    // PostgreSQL's own text is already in this spelling, and parsing it would take most of the
    // time.
    if (dialect == SqlDialect.POSTGRESQL
        && column.type().kind() == ColumnType.Kind.TIMESTAMP
        && !stored.isZoned()) {
      return row.getString(at);
    }
    Object value =
        switch (column.type().kind()) {
          case BOOLEAN -> row.getBoolean(at);
          case FLOAT -> row.getFloat(at);
          case DOUBLE -> row.getDouble(at);
          case TINYINT, SMALLINT, INT, BIGINT, DECIMAL -> row.getBigDecimal(at);
          case BINARY -> row.getBytes(at);
          case DATE -> row.getObject(at, LocalDate.class);
          case TIMESTAMP ->
              stored.isZoned()
                  ? row.getObject(at, OffsetDateTime.class)
                  : row.getObject(at, LocalDateTime.class);
          default -> row.getString(at);
        };
    if (value == null || row.wasNull()) {
      return null;
    } else if (value instanceof LocalDateTime time) {
      return HiveTime.spell(time.toInstant(ZoneOffset.UTC));
    } else if (value instanceof OffsetDateTime time) {
      return HiveTime.spell(time.toInstant()) + "Z";
    } else if (value instanceof byte[] bytes) {
      return hex(bytes);
    }
    return value instanceof BigDecimal number ? plain(number) : value.toString();
  }

  /** Sets a statement's parameter to a value that this column has spelled. */
  void bind(PreparedStatement statement, int at, @Nullable String value) throws SQLException {
    if (value == null) {
      statement.setNull(at, stored.type());
      return;
    }
    statement.setObject(
        at,
        switch (column.type().kind()) {
          case BOOLEAN -> Boolean.valueOf(value);
          case TINYINT, SMALLINT, INT, BIGINT -> Long.valueOf(value);
          case FLOAT ->
              stored.type() == Types.REAL
                  ? (Object) Float.valueOf(value)
                  : (Object) Double.valueOf(value);
          case DOUBLE -> Double.valueOf(value);
          case DECIMAL -> new BigDecimal(value);
          case BINARY -> HexFormat.of().parseHex(value.substring(2));
          case DATE -> LocalDate.parse(value);
          case TIMESTAMP ->
              parameter(
                  LocalDateTime.parse(value.replace(' ', 'T').replace("Z", ""))
                      .toInstant(ZoneOffset.UTC));
          default -> value;
        });
  }

  /** Returns a time as a parameter for this column. */
  Object parameter(Instant time) {
    return stored.isZoned()
        ? time.atOffset(ZoneOffset.UTC)
        : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  private String time(String spelled) {
    String time = withoutTrailingZeros(spelled);
    int longest = WHOLE_SECONDS + 1 + stored.scale();
    if (time.length() > longest) {
      if (!truncatesTimes) {
        throw misfit(
            "keeps "
                + Wording.count(stored.scale(), "digit")
                + " of a second, and the rollup has the time "
                + time
                + ".\nTo cut the others off, set export.truncate-times: true");
      }
      time = withoutTrailingZeros(time.substring(0, longest));
    }
    return stored.isZoned() ? time + "Z" : time;
  }

  private String text(String text) {
    if (stored.size() > 0
        && text.length() > stored.size()
        && text.codePointCount(0, text.length()) > stored.size()) {
      throw misfit(
          "keeps "
              + Wording.count(stored.size(), "character")
              + ", and the rollup has a longer text.\nWiden the column.");
    }
    if (dialect == SqlDialect.POSTGRESQL && text.indexOf('\0') >= 0) {
      throw misfit(
          "cannot hold the character U+0000, which the rollup has there.\nCorrect those rows, or leave them out with the rollup's where.");
    }
    return text;
  }

  private Failure misfit(String fault) {
    return new Failure(
        ErrorCode.TABLE_MISMATCH, "Its column " + Wording.printable(name()) + " " + fault);
  }

  private static String withoutTrailingZeros(String time) {
    return time.length() <= WHOLE_SECONDS
        ? time
        : CharMatcher.is('.').trimTrailingFrom(CharMatcher.is('0').trimTrailingFrom(time));
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  private static String hex(byte[] bytes) {
    return "\\x" + HexFormat.of().formatHex(bytes);
  }
}
