package restate.table.iceberg.compact;

import com.google.common.collect.Collections2;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionKey;
import restate.model.RowShape;
import restate.table.CompactionResult.Part;
import restate.table.CompactionResult.State;
import restate.table.iceberg.scan.ScanFilters;

/**
 * A partition under one of the table's specs.
 *
 * @param time the first digits of its event hours, or none if it may have rows of any time
 * @param name as Iceberg spells it
 * @param nulls which of its values are null, as that is spelled like the text "null"
 */
record SpecPartition(String time, String name, int spec, String nulls)
    implements Comparable<SpecPartition> {

  /** The transforms of a time, from the longest to the shortest. */
  private static final List<String> TRANSFORMS = List.of("year", "month", "day", "hour");

  private static final Comparator<SpecPartition> ORDER =
      Comparator.comparing(SpecPartition::time)
          .thenComparing(SpecPartition::name)
          .thenComparingInt(SpecPartition::spec)
          .thenComparing(SpecPartition::nulls);

  static SpecPartition of(FileScanTask task, RowShape shape) {
    PartitionSpec spec = task.spec();
    String time = "";
    List<Boolean> nulls = new ArrayList<>();
    for (int at = 0; at < spec.fields().size(); at++) {
      Object value = task.partition().get(at, Object.class);
      nulls.add(value == null);
      if (timeFields(spec, spec.fields().get(at), shape) > 0 && value != null) {
        String digits = human(spec, at, value).replace("-", "");
        time = digits.length() > time.length() ? digits : time;
      }
    }
    return new SpecPartition(
        time.substring(0, Math.min(time.length(), shape.grain().digits())),
        spec.partitionToPath(task.partition()),
        spec.specId(),
        nulls.toString());
  }

  /** Returns a shape whose partitions have the same times as those of this spec. */
  static RowShape timesOf(PartitionSpec spec, RowShape shape) {
    int fields =
        spec.fields().stream().mapToInt(field -> timeFields(spec, field, shape)).max().orElse(0);
    List<PartitionKey> keys =
        fields == 0
            ? List.of(new PartitionKey(new Column("any", ColumnType.STRING), null))
            : shape.keys().keys().stream().limit(fields).toList();
    return new RowShape(
        shape.columns(),
        shape.eventTime(),
        shape.grain(),
        new restate.model.PartitionSpec(keys),
        shape.limits());
  }

  /** Returns the filter for the files in the partitions of these times. */
  static Expression within(Collection<String> times, ScanFilters filters) {
    RangeSet<Instant> spans =
        TreeRangeSet.create(Collections2.transform(times, SpecPartition::span));
    return times.contains("") ? Expressions.alwaysTrue() : filters.times(spans);
  }

  Part describe(Grain grain, State state, long before, @Nullable Long after) {
    EventHour first = time.isEmpty() ? null : grain.hourAt(grain.index(span(time).lowerEndpoint()));
    return new Part(name, first, null, state, before, after, false);
  }

  @Override
  public int compareTo(SpecPartition other) {
    return ORDER.compare(this, other);
  }

  /** Returns how many of year, month, day and hour a field of the spec tells of the event time. */
  private static int timeFields(PartitionSpec spec, PartitionField field, RowShape shape) {
    if (!shape.eventTime().equalsIgnoreCase(spec.schema().findColumnName(field.sourceId()))) {
      return 0;
    }
    boolean isDay =
        field.transform().isIdentity()
            && spec.schema().findType(field.sourceId()).typeId() == Type.TypeID.DATE;
    return TRANSFORMS.indexOf(isDay ? "day" : field.transform().toString()) + 1;
  }

  @SuppressWarnings("unchecked") // A transform spells the values that it makes.
  private static String human(PartitionSpec spec, int at, Object value) {
    return ((Transform<?, Object>) spec.fields().get(at).transform())
        .toHumanString(spec.partitionType().fields().get(at).type(), value);
  }

  private static Range<Instant> span(String time) {
    return restate.model.PartitionSpec.span(time);
  }
}
