package restate.reconcile;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ErasedValues;
import restate.model.HiveTime;
import restate.model.PeriodId;
import restate.model.Row;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.TableScan;

/**
 * Copies one period's rows out of the table as JSON lines, which restate can read back. It leaves
 * out the rows that have an erased value.
 */
final class RowDump implements Location.Content {
  private final TableScan scan;
  private final PeriodId period;
  private final List<ErasedValues> erased;
  private long written;
  private long leftOut;

  RowDump(TableScan scan, PeriodId period, List<ErasedValues> erased) {
    this.scan = scan;
    this.period = period;
    this.erased = erased;
  }

  long written() {
    return written;
  }

  long leftOut() {
    return leftOut;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    OutputStream buffered = new BufferedOutputStream(out);
    try {
      scan.read(
          List.of(period.digits()), partition -> rows -> rows.forEach(row -> write(row, buffered)));
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    buffered.flush();
  }

  private void write(Row row, OutputStream out) {
    List<Column> columns = scan.shape().columns();
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int at = 0; at < columns.size(); at++) {
      fields.put(columns.get(at).name(), asText(row.values()[at]));
    }
    if (erased.stream()
        .anyMatch(
            values ->
                fields.get(values.column()) instanceof String text && values.contains(text))) {
      leftOut++;
      return;
    }
    try {
      out.write(Json.bytes(fields));
      written++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Spells each scalar as text, so that a number keeps its digits and NaN needs no special form.
   */
  private static @Nullable Object asText(@Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(RowDump::asText).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<String, @Nullable Object> spelled = new LinkedHashMap<>();
      entries.forEach((key, entry) -> spelled.put(String.valueOf(asText(key)), asText(entry)));
      return spelled;
    } else if (value instanceof Instant time) {
      return HiveTime.spell(time);
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return value == null ? null : value.toString();
  }
}
