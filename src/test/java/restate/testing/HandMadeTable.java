package restate.testing;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Locale;

/** A table that somebody created and filled without restate. */
public final class HandMadeTable {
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

  /** The events must share an event hour. */
  @CanIgnoreReturnValue
  public static List<Event> insert(TestPipeline pipeline, int index, List<Event> events) {
    String hour = events.get(0).hour();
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
