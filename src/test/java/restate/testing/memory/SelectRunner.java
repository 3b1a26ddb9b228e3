package restate.testing.memory;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.ColumnType;
import restate.model.PeriodHour;
import restate.model.TableName;
import restate.sql.ResultSink;
import restate.storage.Json;

/** Answers a test's SELECT from a copy of the tables in H2. restate itself sends it nothing. */
final class SelectRunner {
  private SelectRunner() {}

  static void run(Map<TableName, MemoryData> tables, String sql, ResultSink sink) {
    try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:;DATABASE_TO_LOWER=TRUE");
        Statement statement = h2.createStatement()) {
      statement.execute("CREATE DOMAIN string AS varchar");
      for (Map.Entry<TableName, MemoryData> table : tables.entrySet()) {
        if (sql.contains(table.getKey().table())) {
          copy(table.getKey().table(), table.getValue(), statement);
        }
      }
      try (ResultSet rows = statement.executeQuery(sql)) {
        pass(rows, sink);
      }
    } catch (SQLException e) {
      throw new Failure(ErrorCode.BAD_SQL, e.getMessage(), e);
    }
  }

  private static void copy(String name, MemoryData table, Statement statement) throws SQLException {
    List<String> columns =
        Stream.concat(
                table.columns().stream()
                    .map(column -> '"' + column.name() + "\" " + type(column.type())),
                table.keys().stream().map(key -> key + " varchar"))
            .toList();
    statement.execute("CREATE TABLE " + name + " (" + String.join(", ", columns) + ")");
    String insert = "INSERT INTO " + name + " VALUES (?" + ", ?".repeat(columns.size() - 1) + ")";
    try (PreparedStatement row = statement.getConnection().prepareStatement(insert)) {
      for (Map.Entry<PeriodHour, List<List<Object>>> partition : table.partitions().entrySet()) {
        for (List<Object> values : partition.getValue()) {
          int at = 0;
          for (Object value :
              Iterables.concat(
                  values, partition.getKey().values().subList(0, table.keys().size()))) {
            row.setObject(++at, flat(value));
          }
          row.execute();
        }
      }
    }
  }

  private static String type(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DOUBLE, DECIMAL, DATE -> type.toString();
      case FLOAT -> "real";
      case TIMESTAMP -> "timestamp(9) with time zone";
      default -> "varchar";
    };
  }

  /** Hive gives a nested value as JSON, and bytes in Base64. */
  private static Object flat(Object value) {
    if (value instanceof List || value instanceof Map) {
      return Json.MAPPER.valueToTree(value).toString();
    }
    return value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value;
  }

  private static void pass(ResultSet rows, ResultSink sink) throws SQLException {
    ResultSetMetaData meta = rows.getMetaData();
    List<ResultSink.ResultColumn> columns = new ArrayList<>();
    for (int at = 1; at <= meta.getColumnCount(); at++) {
      columns.add(
          new ResultSink.ResultColumn(meta.getColumnLabel(at), meta.getColumnTypeName(at), 0, 0));
    }
    sink.columns(columns);
    while (rows.next()) {
      List<Object> values = new ArrayList<>();
      for (int at = 1; at <= columns.size(); at++) {
        values.add(
            switch (meta.getColumnType(at)) {
              case Types.TIMESTAMP_WITH_TIMEZONE -> rows.getObject(at, Instant.class);
              case Types.DATE -> rows.getObject(at, LocalDate.class);
              default -> rows.getObject(at);
            });
      }
      sink.row(values);
    }
  }
}
