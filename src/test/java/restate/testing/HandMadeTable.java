package restate.testing;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Locale;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.TableName;

/** A table that somebody created and filled without restate. */
public final class HandMadeTable {
  /** Returns the partition that has these rows, in a table with the usual keys and layout. */
  public static Partition partitionOf(PeriodHour rows) {
    return new Partition(rows.values().subList(0, rows.values().size() - 1), rows.period());
  }

  private HandMadeTable() {}

  public static void create(
      TestPipeline pipeline, String kind, String timeType, String properties) {
    pipeline.query(
        "CREATE "
            + kind
            + " TABLE $T (device_id string, event_type string, event_time "
            + timeType
            + " COMMENT 'when', play_time_ms bigint, buffer_time_ms bigint) PARTITIONED BY (event_year string,"
            + " event_month string, event_day string, event_hour string, process_time string)"
            + " ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE TBLPROPERTIES ("
            + properties
            + ")");
  }

  /** Creates the video table in memory. */
  public static void create(TestPipeline pipeline) {
    List<Column> columns =
        ColumnType.parse(
                "struct<device_id:string,event_type:string,event_time:timestamp,play_time_ms:bigint,buffer_time_ms:bigint>")
            .parts();
    pipeline.memory().create(TableName.parse(pipeline.table()), columns, Grain.HOUR);
  }

  public static void dropPeriod(TestPipeline pipeline, int index) {
    if (pipeline.isInMemory()) {
      pipeline.data().drop(partition -> partition.period().equals(Event.period(index)));
    } else {
      pipeline.query("ALTER TABLE $T DROP PARTITION (process_time='" + Event.period(index) + "')");
    }
  }

  /** The events must share an event hour. */
  @CanIgnoreReturnValue
  public static List<Event> insert(TestPipeline pipeline, int index, List<Event> events) {
    String hour = events.get(0).hour();
    if (pipeline.isInMemory()) {
      pipeline
          .data()
          .insert(
              PeriodHour.of(new EventHour(hour), new PeriodId(Event.period(index))),
              events.stream()
                  .map(e -> List.<Object>of(e.device(), e.kind(), e.time(), e.play(), e.buffer()))
                  .toList());
      return events;
    }
    pipeline.query(
        String.format(
            Locale.ROOT,
            "INSERT INTO $T PARTITION (event_year='%s', event_month='%s', event_day='%s', event_hour='%s',"
                + " process_time='%s') VALUES %s",
            hour.substring(0, 4),
            hour.substring(4, 6),
            hour.substring(6, 8),
            hour.substring(8),
            Event.period(index),
            events.stream()
                .map(
                    e ->
                        String.format(
                            Locale.ROOT,
                            "('%s', '%s', '%s', %d, %d)",
                            e.device(),
                            e.kind(),
                            e.time().toString().replace('T', ' ').replace("Z", ""),
                            e.play(),
                            e.buffer()))
                .collect(joining(", "))));
    return events;
  }
}
