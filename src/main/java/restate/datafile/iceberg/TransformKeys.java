package restate.datafile.iceberg;

import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;
import restate.datafile.RowKeys;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.model.RowShape;

/**
 * Sorts rows by the transforms of any partition spec. An event key is the event hour, and then a
 * slash and a value for each field of the spec that neither the hour nor the period tells. So a
 * staged file has the rows of one period, one event hour and one partition.
 */
public final class TransformKeys implements RowKeys {
  private static final String NULL = "-";
  private static final List<String> DAY_OR_LONGER = List.of("day", "month", "year");

  private final PartitionSpec spec;
  private final List<Field> fields;

  /** What tells a field's value. */
  private enum Source {
    HOUR,
    PERIOD,
    ROW
  }

  /**
   * One field of the spec.
   *
   * @param path the names of the struct fields that lead from the column to the value
   */
  private record Field(
      Source source,
      int column,
      List<String> path,
      Type from,
      Function<Object, ?> transform,
      Type result) {
    @Nullable Object apply(@Nullable Object value) {
      return value == null ? null : transform.apply(internal(value, from));
    }
  }

  TransformKeys(RowShape shape, PartitionSpec spec) {
    this.spec = spec;
    this.fields = spec.fields().stream().map(field -> field(shape, spec, field)).toList();
  }

  @Override
  public List<Integer> columns() {
    return fields.stream()
        .filter(field -> field.source() == Source.ROW)
        .map(Field::column)
        .distinct()
        .toList();
  }

  @Override
  public String eventKey(EventHour hour, RowBatch rows, int row) {
    StringBuilder key = new StringBuilder(hour.digits());
    for (Field field : fields) {
      if (field.source() == Source.ROW) {
        Object value = rows.value(row, field.column());
        for (String name : field.path()) {
          value = value == null ? null : ((Map<?, ?>) value).get(name);
        }
        key.append('/').append(encode(field.apply(value), field.result()));
      }
    }
    return key.toString();
  }

  /** Returns the partition of a period's rows that have this event key. */
  public StructLike partition(String eventKey, PeriodId period) {
    Iterator<String> parts = Splitter.on('/').split(eventKey).iterator();
    Instant hour = new EventHour(parts.next()).start();
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int at = 0; at < fields.size(); at++) {
      Field field = fields.get(at);
      partition.set(
          at,
          switch (field.source()) {
            case HOUR -> field.apply(hour);
            case PERIOD -> field.apply(period.digits());
            case ROW -> decode(parts.next(), field.result());
          });
    }
    return partition;
  }

  /** Returns that partition as {@code key=value} folders. */
  public String path(String eventKey, PeriodId period) {
    return spec.partitionToPath(partition(eventKey, period));
  }

  /** Returns a value of a {@link Row} in the form that Iceberg's transforms and filters take. */
  public static Object internal(Object value, Type type) {
    return switch (type.typeId()) {
      case INTEGER -> ((Number) value).intValue();
      case FLOAT -> ((Number) value).floatValue();
      case DATE ->
          DateTimeUtil.daysFromDate(
              value instanceof Instant time
                  ? LocalDate.ofInstant(time, ZoneOffset.UTC)
                  : (LocalDate) value);
      case TIMESTAMP ->
          DateTimeUtil.microsFromInstant(((Instant) value).truncatedTo(ChronoUnit.MICROS));
      case DECIMAL -> ((BigDecimal) value).setScale(((Types.DecimalType) type).scale());
      case BINARY -> ByteBuffer.wrap((byte[]) value);
      default -> value;
    };
  }

  @SuppressWarnings("unchecked") // A bound transform takes the internal form of its source type.
  private static Field field(RowShape shape, PartitionSpec spec, PartitionField field) {
    Type result = spec.partitionType().field(field.fieldId()).type();
    if (field.transform().isVoid()) {
      return new Field(Source.PERIOD, -1, List.of(), Types.StringType.get(), any -> null, result);
    }
    Type from = spec.schema().findType(field.sourceId());
    List<String> path = IcebergNames.pathOf(spec.schema(), field.sourceId());
    String name = path.get(0);
    String transform = field.transform().toString();
    boolean hourTells =
        DAY_OR_LONGER.contains(transform)
            || (transform.equals("hour") && shape.grain() == Grain.HOUR);
    Source source = name.equals(shape.eventTime()) && hourTells ? Source.HOUR : Source.ROW;
    return new Field(
        name.equals(PartitionKeys.PROCESS_TIME) ? Source.PERIOD : source,
        shape.indexOf(name),
        path.subList(1, path.size()),
        from,
        ((Transform<Object, ?>) field.transform()).bind(from),
        result);
  }

  private static String encode(@Nullable Object value, Type type) {
    return value == null
        ? NULL
        : HexFormat.of().formatHex(ByteBuffers.toByteArray(Conversions.toByteBuffer(type, value)));
  }

  private static @Nullable Object decode(String text, Type type) {
    if (text.equals(NULL)) {
      return null;
    }
    Object value = Conversions.fromByteBuffer(type, ByteBuffer.wrap(HexFormat.of().parseHex(text)));
    return value instanceof CharSequence characters ? characters.toString() : value;
  }
}
