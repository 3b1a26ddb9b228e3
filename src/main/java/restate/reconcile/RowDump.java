package restate.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PeriodId;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.table.TableScan;
import restate.table.hive.HiveScan;
import restate.table.hive.client.HiveSession;
import restate.table.hive.sql.TableSql;

/** Copies one period's rows out of the table as JSON lines, in forms that restate can read back. */
public record RowDump(TableScan scan) {
  /** Hive prints a nested value as JSON, except for unquoted map keys and numbers such as NaN. */
  private static final JsonMapper HIVE_JSON =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
              JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  /** Returns a test that keeps the rows with no erased value. */
  public static Predicate<Map<String, @Nullable Object>> notErased(Ledger ledger) {
    return row ->
        ledger.erasures().values().stream()
            .noneMatch(
                values ->
                    row.get(values.column()) instanceof String value && values.contains(value));
  }

  /** Returns false if a column has a binary value inside another type, which Hive garbles. */
  boolean isExact() {
    return scan.shape().columns().stream()
        .flatMap(column -> column.type().parts().stream())
        .noneMatch(RowDump::hasBinary);
  }

  /** Writes the rows that the test keeps, and returns their number. */
  @CanIgnoreReturnValue
  public long write(
      PeriodId period, Predicate<Map<String, @Nullable Object>> keeps, OutputStream out)
      throws IOException {
    TableSql table = ((HiveScan) scan).sql();
    HiveSession session = ((HiveScan) scan).table().session();
    List<Column> columns = table.shape().columns();
    String query =
        table
            .template("table/dump-rows")
            .with("values", columns.stream().map(RowDump::expression).collect(joining(", ")))
            .with("periods", table.chosen(List.of(period.digits())))
            .render();
    OutputStream buffered = new BufferedOutputStream(out);
    AtomicLong lines = new AtomicLong();
    try {
      session.stream(
          query,
          new ResultSink() {
            @Override
            public void row(List<@Nullable Object> values) {
              Map<String, @Nullable Object> row = new LinkedHashMap<>();
              for (int at = 0; at < columns.size(); at++) {
                row.put(columns.get(at).name(), value(values.get(at), columns.get(at).type()));
              }
              if (keeps.test(row)) {
                writeLine(row, buffered);
                lines.incrementAndGet();
              }
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    buffered.flush();
    return lines.get();
  }

  private static boolean hasBinary(Column part) {
    return part.type().kind() == ColumnType.Kind.BINARY
        || part.type().parts().stream().anyMatch(RowDump::hasBinary);
  }

  /** Casts to text, so that a time avoids the driver's zone and a float is not made a double. */
  private static String expression(Column column) {
    String name = Quoting.name(column.name());
    return column.type().kind() == ColumnType.Kind.BINARY || !column.type().parts().isEmpty()
        ? name
        : "CAST(" + name + " AS string)";
  }

  private static @Nullable Object value(@Nullable Object value, ColumnType type) {
    if (value == null || type.parts().isEmpty()) {
      return value;
    }
    try {
      return HIVE_JSON.readTree(value.toString());
    } catch (JsonProcessingException e) {
      // The value contains binary data. Reading it back gives a reject, which tells the caller.
      return value.toString();
    }
  }

  private static void writeLine(Map<String, @Nullable Object> row, OutputStream out) {
    try {
      out.write(HIVE_JSON.writeValueAsBytes(row));
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
