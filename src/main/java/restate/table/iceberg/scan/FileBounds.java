package restate.table.iceberg.scan;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import restate.datafile.iceberg.IcebergNames;
import restate.model.EventHour;
import restate.model.PartitionKeys;
import restate.model.RowShape;

/** Tells from a data file's metrics what all of its rows have in common. */
public record FileBounds(Schema schema, DataFile file) {
  /** Returns the process time, if all rows are known to have the same one. */
  public Optional<String> period() {
    return common(PartitionKeys.PROCESS_TIME, value -> Optional.of(value.toString()));
  }

  /** Returns the event hour, if all rows are known to have the same one. */
  public Optional<EventHour> hour(RowShape shape) {
    return common(
        shape.eventTime(),
        value -> time(value).map(time -> shape.grain().hourAt(shape.grain().index(time))));
  }

  private <T> Optional<T> common(String column, Function<Object, Optional<T>> meaning) {
    Types.NestedField field = IcebergNames.find(schema, column).orElse(null);
    if (field == null || !metric(file.nullValueCounts(), field).equals(Optional.of(0L))) {
      return Optional.empty();
    }
    Function<Map<Integer, ByteBuffer>, Optional<T>> bound =
        bounds ->
            metric(bounds, field)
                .flatMap(bytes -> meaning.apply(Conversions.fromByteBuffer(field.type(), bytes)));
    Optional<T> lower = bound.apply(file.lowerBounds());
    return lower.equals(bound.apply(file.upperBounds())) ? lower : Optional.empty();
  }

  private static <T> Optional<T> metric(@Nullable Map<Integer, T> all, Types.NestedField field) {
    return Optional.ofNullable(all == null ? null : all.get(field.fieldId()));
  }

  /** The bounds of a time that is kept as text may be cut short, so they tell nothing. */
  private static Optional<Instant> time(Object bound) {
    if (bound instanceof Integer days) {
      return Optional.of(Instant.EPOCH.plus(days, ChronoUnit.DAYS));
    }
    return bound instanceof Long micros
        ? Optional.of(Instant.EPOCH.plus(micros, ChronoUnit.MICROS))
        : Optional.empty();
  }
}
