package restate.run;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.config.SourceSettings;
import restate.failure.Refusal;
import restate.failure.Wording;
import restate.read.Reject;
import restate.read.RowSink;
import restate.stage.PeriodWriter;
import restate.time.EventHour;
import restate.time.Grain;
import restate.time.ProcessTime;

/** Counts one period's rows by event hour as they are read, and passes them on. */
final class Tally implements RowSink {
  private static final int ODD_TIMES_SHOWN = 3;

  private final ProcessTime period;
  private final Grain grain;
  private final Instant end;
  private final int maxEventHours;
  private final PeriodWriter writer;
  private final Consumer<Reject> rejects;
  private final Map<Long, Bucket> buckets = new HashMap<>();
  private String file = "";
  private long records;
  private @Nullable Instant newest;

  /** An event hour, with the first row that fell in it. */
  private static final class Bucket {
    final EventHour hour;
    final Instant time;
    final String place;
    long rows;

    Bucket(EventHour hour, Instant time, String place) {
      this.hour = hour;
      this.time = time;
      this.place = place;
    }
  }

  Tally(
      ProcessTime period,
      Grain grain,
      SourceSettings source,
      PeriodWriter writer,
      Consumer<Reject> rejects) {
    this.period = period;
    this.grain = grain;
    this.end = source.period().end(period, source.zone());
    this.maxEventHours = source.maxEventHours();
    this.writer = writer;
    this.rejects = rejects;
  }

  void beginFile(String name) {
    file = name;
    records = 0;
  }

  @Override
  public void row(long line, Instant eventTime, @Nullable Object[] values) {
    long index = grain.index(eventTime);
    Bucket bucket = buckets.get(index);
    if (bucket == null) {
      bucket =
          new Bucket(grain.hourAt(index), eventTime, Wording.printable(file) + ", line " + line);
      buckets.put(index, bucket);
      checkSpread();
    }
    bucket.rows++;
    records++;
    if (!eventTime.isAfter(end) && (newest == null || eventTime.isAfter(newest))) {
      newest = eventTime;
    }
    writer.write(bucket.hour, values);
  }

  @Override
  public void reject(Reject reject) {
    records++;
    rejects.accept(reject);
  }

  /** Of the present file, good or bad. */
  long records() {
    return records;
  }

  SortedMap<EventHour, Long> hours() {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    buckets.values().forEach(bucket -> hours.put(bucket.hour, bucket.rows));
    return hours;
  }

  @Nullable Instant newest() {
    return newest;
  }

  private void checkSpread() {
    if (buckets.size() > maxEventHours) {
      throw new Refusal(
          String.format(
              Locale.ROOT,
              "Period %s has rows in more than %s, each of which would be a partition. The farthest"
                  + " so far:\n%s\nCorrect those times, or raise source.max-event-hours.",
              period,
              Wording.count(maxEventHours, "event " + grain),
              buckets.values().stream()
                  .sorted(
                      Comparator.comparing((Bucket b) -> Duration.between(b.time, end).abs())
                          .reversed())
                  .limit(ODD_TIMES_SHOWN)
                  .map(bucket -> "  " + bucket.place + ": " + bucket.time)
                  .collect(joining("\n"))));
    }
  }
}
