package restate.extension.export;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import restate.storage.Json;
import restate.testing.Database;
import restate.testing.TestPipeline;

/** A rollup of every type, whose keys and names would break a careless export. */
final class AwkwardRollup {
  static final String TEXT = "x'); DROP TABLE t; -- \\N \t\"é😀\n";

  private AwkwardRollup() {}

  static void configure(TestPipeline pipeline, String export) {
    pipeline
        .with("DB_PASSWORD", Database.PASSWORD)
        .configure(
            """
            columns: {event_time: timestamp, order: string, price: 'decimal(30,10)', f: float, d: double, b: binary, day: date, ok: boolean, t: tinyint}
            rollups:
              all_types:
                window: fixed 1h
                by: [order, t]
                measures: {'a "b': count(*), price: max(price), f: max(f), d: max(d), b: max(b), day: max(day), ok: max(ok), last: max(event_time)}
                export:\s"""
                + export);
  }

  /** Lands one row for each key. The time is in the hour that many zones skip. */
  static void land(TestPipeline pipeline, String price, String... keys) {
    pipeline.land(
        "2017031203-1.json",
        Stream.of(keys)
            .map(
                key ->
                    "{\"event_time\": \"2017-03-12T02:30:00.123456Z\", \"order\": "
                        + Json.text(key)
                        + ", \"price\": \""
                        + price
                        + "\", \"f\": 0.1234567, \"d\": 1.7976931348623157e308, \"b\": \"AP9c\", \"day\": \"1582-10-20\", \"ok\": true}\n")
            .collect(joining()));
  }
}
