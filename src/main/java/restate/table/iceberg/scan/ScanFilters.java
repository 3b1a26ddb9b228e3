package restate.table.iceberg.scan;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import restate.datafile.iceberg.IcebergNames;
import restate.datafile.iceberg.TransformKeys;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.RowShape;

/** Builds the filters by which Iceberg skips manifests and files. They may let more through. */
public record ScanFilters(Schema schema, RowShape shape) {
  /** The most that one filter names. Iceberg evaluates it recursively. */
  public static final int MOST_RANGES = 100;

  /** Lets through the rows of these process times. */
  public Expression periods(Collection<String> periods) {
    if (periods.isEmpty()) {
      return Expressions.alwaysFalse();
    }
    // Iceberg compares no long list with a file's bounds.
    return periods.contains("")
        ? Expressions.alwaysTrue()
        : Expressions.and(
            between(Collections.min(periods), Collections.max(periods)),
            Expressions.in(periodColumn(), periods));
  }

  Expression between(String firstPeriod, String lastPeriod) {
    return Expressions.and(
        Expressions.greaterThanOrEqual(periodColumn(), firstPeriod),
        Expressions.lessThanOrEqual(periodColumn(), lastPeriod));
  }

  /** Returns the table's own spelling of {@code process_time}. */
  public String periodColumn() {
    return IcebergNames.find(schema, PartitionKeys.PROCESS_TIME)
        .map(Types.NestedField::name)
        .orElse(PartitionKeys.PROCESS_TIME);
  }

  /** Lets through the rows of these event hours. */
  public Expression hours(Collection<PeriodHour> hours) {
    RangeSet<Instant> times = TreeRangeSet.create();
    for (PeriodHour one : hours) {
      if (one.hour().isEmpty()) {
        return Expressions.alwaysTrue();
      }
      times.add(Range.closedOpen(one.start(), one.start().plusSeconds(shape.grain().seconds())));
    }
    return times(times);
  }

  /** Lets through the rows of these event times. */
  public Expression times(RangeSet<Instant> times) {
    return (times.asRanges().size() > MOST_RANGES ? Set.of(times.span()) : times.asRanges())
        .stream()
            .map(
                range ->
                    Expressions.and(from(range.lowerEndpoint()), before(range.upperEndpoint())))
            .reduce(Expressions.alwaysFalse(), Expressions::or);
  }

  /** Lets through the rows from this event time on. */
  public Expression from(Instant time) {
    return compare(Expression.Operation.GT_EQ, time);
  }

  /** Lets through the rows before this event time. */
  public Expression before(Instant time) {
    return compare(Expression.Operation.LT_EQ, time.minus(1, ChronoUnit.MICROS));
  }

  /** Returns true if the filter lets no row through that has no process time. */
  boolean needsPeriod(Expression filter) {
    return IcebergNames.find(schema, PartitionKeys.PROCESS_TIME)
        .filter(
            period ->
                !new InclusiveMetricsEvaluator(schema, filter, false).eval(fileOfOneNull(period)))
        .isPresent();
  }

  private static DataFile fileOfOneNull(Types.NestedField column) {
    Map<Integer, Long> one = Map.of(column.fieldId(), 1L);
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath("null.parquet")
        .withFileSizeInBytes(0)
        .withMetrics(new Metrics(1L, null, one, one, null))
        .build();
  }

  private Expression compare(Expression.Operation operation, Instant time) {
    Types.NestedField column = IcebergNames.find(schema, shape.eventTime()).orElseThrow();
    return column.type().typeId() == Type.TypeID.STRING
        ? Expressions.alwaysTrue()
        : Expressions.predicate(
            operation, column.name(), TransformKeys.internal(time, column.type()));
  }
}
