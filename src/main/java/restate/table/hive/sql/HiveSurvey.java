package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.TableName;
import restate.sql.KeySql;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.sql.Template;
import restate.table.TableSurvey;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.TableDescription;

/** Looks into a Hive table with queries. */
public record HiveSurvey(HiveSession session, TableName name, TableDescription description)
    implements TableSurvey {
  private static final DateTimeFormatter SECOND =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  @Override
  public List<Partition> partitions() {
    return description.keys().isEmpty() ? List.of() : new Catalog(session).partitions(name, "");
  }

  @Override
  public SortedSet<String> processTimes() {
    if (description.layout().isPartitionedByPeriod()) {
      return partitions().stream().map(Partition::period).collect(toCollection(TreeSet::new));
    }
    String query = description.hasProcessTime() ? "survey/process-times" : "survey/any-row";
    return session.rows(template(query).render()).stream()
        .map(row -> row.get(0))
        .collect(toCollection(TreeSet::new));
  }

  @Override
  public Map<Partition, Map<EventHour, Long>> countByHour(
      Collection<Partition> partitions, String column) {
    Map<Partition, Map<EventHour, Long>> counts = new TreeMap<>();
    if (partitions.isEmpty()) {
      return counts;
    }
    List<Partition> numbered = List.copyOf(partitions);
    List<String> conditions = Lists.transform(numbered, this::condition);
    String query =
        template("survey/count-by-hour")
            .with("digits", digits(column))
            .with(
                "numbers",
                IntStream.range(0, numbered.size())
                    .mapToObj(at -> "WHEN " + conditions.get(at) + " THEN " + at)
                    .collect(joining(" ")))
            .with("partitions", String.join(" OR ", conditions))
            .render();
    for (List<String> row : session.rows(query)) {
      hour(row.get(1))
          .ifPresent(
              hour ->
                  counts
                      .computeIfAbsent(
                          numbered.get(Integer.parseInt(row.get(0))), any -> new TreeMap<>())
                      .put(hour, Long.parseLong(row.get(2))));
    }
    return counts;
  }

  @Override
  public void readAt(RowShape shape, Collection<Instant> times, Function<String, RowSink> sinks) {
    List<Column> columns = shape.columns();
    List<PeriodHour> hours =
        times.stream()
            .map(time -> shape.grain().hourAt(shape.grain().index(time)))
            .map(hour -> PeriodHour.of(hour, new PeriodId(hour.digits())))
            .toList();
    String query =
        template("survey/rows-at")
            .with("values", columns.stream().map(HiveValues::expression).collect(joining(", ")))
            .with("period", description.hasProcessTime() ? PartitionKeys.PROCESS_TIME : "''")
            .with("hours", new KeySql(shape).inHours(hours))
            .with("digits", digits(shape.eventTime()))
            .with("seconds", Quoting.list(times.stream().map(SECOND::format).distinct().toList()))
            .render();
    session.stream(
        query,
        new ResultSink() {
          @Override
          public void row(List<@Nullable Object> fields) {
            sinks
                .apply(Objects.toString(fields.get(columns.size()), ""))
                .rows(RowBatch.of(0, Instant.EPOCH, parse(fields, columns)));
          }
        });
  }

  private static @Nullable Object[] parse(List<@Nullable Object> fields, List<Column> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int at = 0; at < values.length; at++) {
      if (!PartitionKey.NULL.equals(fields.get(at))) {
        values[at] = HiveValues.parse(fields.get(at), columns.get(at).type());
      }
    }
    return values;
  }

  private String condition(Partition partition) {
    Stream<String> values =
        Stream.concat(partition.values().stream(), Stream.of(partition.period()));
    return Streams.zip(
            description.keys().keySet().stream(),
            values,
            (key, value) ->
                Quoting.name(key)
                    + (value.equals(PartitionKey.NULL)
                        ? " IS NULL"
                        : " = " + Quoting.literal(value)))
        .collect(joining(" AND ", "(", ")"));
  }

  private static String digits(String column) {
    return Template.named("survey/time-digits").with("column", Quoting.name(column)).render();
  }

  private static Optional<EventHour> hour(String digits) {
    try {
      return Optional.of(Grain.HOUR.hour(digits));
    } catch (IllegalArgumentException noTime) {
      return Optional.empty();
    }
  }

  private Template template(String template) {
    return Template.named(template).with("table", Quoting.name(name));
  }
}
