package restate.hive;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.common.type.TimestampTZ;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;

/** Runs a user's statement, and hands over its rows as they come. */
public final class Query {
  private Query() {}

  /** Gets the labels once, if the statement has a result, and then each row. */
  public interface Sink {
    void labels(List<String> labels);

    void row(List<@Nullable Object> values);
  }

  public static void run(HiveSession session, String sql, Sink sink) {
    try {
      session.run(sql.strip().replaceFirst("[;\\s]+$", ""), rows -> copy(rows, sink));
    } catch (Failure e) {
      // Class 42 is a syntax error, an unknown name or a lack of rights: nothing ran.
      if (HiveSession.answer(e).filter(a -> ("" + a.getSQLState()).startsWith("42")).isPresent()) {
        throw new Failure(ErrorCode.BAD_SQL, e.getMessage(), e);
      }
      throw e;
    }
  }

  private static void copy(ResultSet rows, Sink sink) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    List<String> labels = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      String full = columns.getColumnLabel(column).toLowerCase(Locale.ROOT);
      String label = full.substring(full.lastIndexOf('.') + 1);
      // A repeated key would hide a column in JSON.
      labels.add(labels.contains(label) ? label + "_" + column : label);
    }
    sink.labels(labels);
    while (rows.next()) {
      List<@Nullable Object> values = new ArrayList<>();
      for (int column = 1; column <= labels.size(); column++) {
        values.add(value(rows.getObject(column), columns.getColumnTypeName(column)));
      }
      sink.row(values);
    }
  }

  @SuppressWarnings("JavaUtilDate") // The driver's types.
  private static @Nullable Object value(@Nullable Object value, String type) {
    if (value instanceof java.sql.Timestamp timestamp) {
      return timestamp.toLocalDateTime().toInstant(ZoneOffset.UTC);
    }
    if (value instanceof java.sql.Date date) {
      return date.toLocalDate();
    }
    if (value instanceof TimestampTZ zoned) {
      return zoned.getZonedDateTime().toInstant();
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    if (value instanceof Number number && type.equals("float")) {
      return number.floatValue();
    }
    return value == null || value instanceof Number || value instanceof Boolean
        ? value
        : value.toString();
  }
}
