package restate.table.hive.client;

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
import restate.sql.ResultSink;

/** Turns the driver's result sets into plain Java values. */
final class JdbcResults {
  private JdbcResults() {}

  static void copy(ResultSet rows, ResultSink sink) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    List<String> labels = new ArrayList<>();
    List<ResultSink.ResultColumn> described = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      String full = columns.getColumnLabel(column).toLowerCase(Locale.ROOT);
      String label = full.substring(full.lastIndexOf('.') + 1);
      // A repeated key would hide a column in JSON.
      labels.add(labels.contains(label) ? label + "_" + column : label);
      String type = columns.getColumnTypeName(column);
      boolean decimal = type.equals("decimal");
      described.add(
          new ResultSink.ResultColumn(
              labels.get(column - 1),
              type,
              decimal ? columns.getPrecision(column) : 0,
              decimal ? columns.getScale(column) : 0));
    }
    sink.columns(described);
    while (rows.next()) {
      List<@Nullable Object> values = new ArrayList<>(labels.size());
      for (int column = 1; column <= labels.size(); column++) {
        values.add(value(rows.getObject(column), described.get(column - 1).type()));
      }
      sink.row(values);
    }
  }

  @SuppressWarnings("JavaUtilDate") // The driver returns these types.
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
