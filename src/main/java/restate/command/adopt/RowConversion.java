package restate.command.adopt;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.rows.convert.IsoTimes;
import restate.rows.convert.KeyValues;
import restate.rows.convert.RequiredValues;
import restate.rows.step.BadValueException;

/**
 * Makes one table's rows into another's. Columns are matched by name, numbers are widened, and a
 * column that the source lacks is null.
 */
final class RowConversion {
  private static final long NANOS_PER_MICRO = 1_000;

  private final RowShape from;
  private final RowShape to;
  private final int[] sources;
  private final KeyValues keys;
  private final RequiredValues required;
  private final boolean hasNewKeys;
  private final boolean truncates;
  private final boolean keepsCells;
  private long truncatedTimes;

  RowConversion(RowShape from, RowShape to) {
    this.from = from;
    this.to = to;
    this.sources = to.columns().stream().map(Column::name).mapToInt(from::indexOf).toArray();
    this.truncates = to.limits().microseconds() && !from.limits().microseconds();
    this.keys = new KeyValues(to);
    this.required = new RequiredValues(to, List.of());
    this.hasNewKeys = !from.keys().columnKeys().containsAll(to.keys().columnKeys());
    this.keepsCells =
        !hasNewKeys
            && to.limits().nullText() == null
            && to.limits().characters().isEmpty()
            && IntStream.range(0, sources.length).allMatch(this::keepsCells);
  }

  /** Returns how many times have lost the digits after their microseconds. */
  long truncatedTimes() {
    return truncatedTimes;
  }

  /** Returns the rows with their values as they are, in the target's order. */
  RowBatch arrange(RowBatch rows) {
    return boxed(rows, (value, column) -> value);
  }

  /** Throws a {@link Refusal} for a value that the target would not give back. */
  RowBatch convert(RowBatch rows) {
    RowBatch converted =
        keepsCells && rows instanceof PackedRows.Slice packed
            ? repack(packed)
            : boxed(rows, (value, column) -> convert(value, column.type(), column, false));
    if (hasNewKeys) {
      converted.forEach(this::applyKeys);
    }
    if (!to.limits().required().isEmpty()) {
      converted.forEach(this::checkRequired);
    }
    if (from.keysTellHour() && (!to.keysTellHour() || to.limits().iceberg())) {
      checkHours(converted);
    }
    return converted;
  }

  private boolean keepsCells(int column) {
    ColumnType type = to.columns().get(column).type();
    if (sources[column] < 0) {
      return true;
    }
    ColumnType old = from.columns().get(sources[column]).type();
    return old.equals(type)
        ? !truncates || type.parts().isEmpty()
        : PackedRows.Encoding.of(type) == PackedRows.Encoding.WHOLE;
  }

  private RowBatch repack(PackedRows.Slice rows) {
    PackedRows all = rows.all();
    List<PackedRows.Vector> vectors = new ArrayList<>();
    for (int source : sources) {
      ColumnType type = to.columns().get(vectors.size()).type();
      if (source < 0) {
        boolean[] nulls = new boolean[all.eventNanos().length];
        Arrays.fill(nulls, true);
        vectors.add(new PackedRows.Vector(type, new long[nulls.length], nulls));
      } else {
        PackedRows.Vector old = all.vectors().get(source);
        boolean isCut = truncates && type.kind() == ColumnType.Kind.TIMESTAMP;
        vectors.add(
            new PackedRows.Vector(type, isCut ? truncate(old, rows) : old.cells(), old.nulls()));
      }
    }
    return new PackedRows.Slice(
        new PackedRows(vectors, all.eventNanos(), all.bytes(), all.objects(), all.memory()),
        rows.positions(),
        rows.from(),
        rows.size(),
        0);
  }

  private long[] truncate(PackedRows.Vector times, PackedRows.Slice rows) {
    long[] cells = times.cells().clone();
    for (int row = 0; row < rows.size(); row++) {
      int at = rows.position(row);
      long lost = times.isNull(at) ? 0 : Math.floorMod(cells[at], NANOS_PER_MICRO);
      cells[at] -= lost;
      truncatedTimes += Long.signum(lost);
    }
    return cells;
  }

  private Instant truncate(Instant time) {
    truncatedTimes += Long.signum(time.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MICRO);
    return time.truncatedTo(ChronoUnit.MICROS);
  }

  private RowBatch boxed(RowBatch rows, BiFunction<Object, Column, @Nullable Object> conversion) {
    List<Row> converted = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      @Nullable Object[] values = new Object[sources.length];
      for (int at = 0; at < sources.length; at++) {
        Object value = sources[at] < 0 ? null : rows.value(row, sources[at]);
        values[at] = value == null ? null : conversion.apply(value, to.columns().get(at));
      }
      converted.add(new Row(0, rows.eventTime(row), values));
    }
    return RowBatch.of(converted);
  }

  private @Nullable Object convert(
      @Nullable Object value, ColumnType type, Column column, boolean nested) {
    if (value instanceof Number number && type.kind() == ColumnType.Kind.DOUBLE) {
      return number.doubleValue();
    } else if (value instanceof Number && type.kind() == ColumnType.Kind.DECIMAL) {
      return new BigDecimal(value.toString()).setScale(type.scale());
    } else if (value instanceof Instant time && truncates) {
      return truncate(time);
    } else if (value instanceof String text && type.kind() == ColumnType.Kind.TIMESTAMP) {
      Optional<Instant> time = IsoTimes.fromHive(text);
      refuseIf(time.isPresent() ? Optional.empty() : Optional.of("which is not a time"), column);
      return to.limits().microseconds() ? truncate(time.orElseThrow()) : time.orElseThrow();
    } else if (value instanceof String text) {
      refuseIf(to.limits().objection(text, nested), column);
    } else if (value instanceof List<?> elements) {
      refuseIf(to.limits().objection(elements, type), column);
      return elements.stream().map(one -> convert(one, type.part(0), column, true)).toList();
    } else if (value instanceof Map<?, ?> entries) {
      refuseIf(to.limits().objection(entries, type), column);
      return convert(entries, type, column);
    }
    return value;
  }

  private Map<?, ?> convert(Map<?, ?> entries, ColumnType type, Column column) {
    Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
    if (type.kind() == ColumnType.Kind.MAP) {
      entries.forEach(
          (key, value) ->
              converted.put(
                  convert(key, type.part(0), column, true),
                  convert(value, type.part(1), column, true)));
    } else {
      for (Column field : type.parts()) {
        converted.put(field.name(), convert(entries.get(field.name()), field.type(), column, true));
      }
    }
    return converted;
  }

  private void applyKeys(Row row) {
    try {
      keys.apply(row.values());
    } catch (BadValueException e) {
      throw new Refusal(
          "In one of its rows, "
              + e.getMessage()
              + ".\nCorrect the period in the old table, or copy into a table with other keys.");
    }
  }

  private void checkRequired(Row row) {
    try {
      required.check(row.values());
    } catch (BadValueException e) {
      throw new Refusal(
          "In one of its rows, "
              + e.getMessage()
              + ".\nCorrect the period in the old table, or make that field optional in this one.");
    }
  }

  /** Where the keys do not tell a row's hour, its event time does, so the two must agree. */
  private void checkHours(RowBatch rows) {
    int column = to.indexOf(to.eventTime());
    for (int row = 0; row < rows.size(); row++) {
      Object value = rows.value(row, column);
      long counted = to.grain().index(rows.eventTime(row));
      if (IsoTimes.ofEventTime(value).filter(time -> to.grain().index(time) == counted).isEmpty()) {
        throw new Refusal(
            "A row in the partition of "
                + to.grain().hourAt(counted)
                + " has another time in "
                + to.eventTime()
                + ", and this table's keys cannot keep that hour.\nCorrect the period in the old table"
                + (to.limits().iceberg() ? "." : ", or give this one keys that tell the hour."));
      }
    }
  }

  private static void refuseIf(Optional<String> objection, Column column) {
    if (objection.isPresent()) {
      throw new Refusal(
          "Its column "
              + column.name()
              + " has a value "
              + objection.get()
              + ".\nCorrect the period in the old table, or copy into a table that can hold it.");
    }
  }
}
