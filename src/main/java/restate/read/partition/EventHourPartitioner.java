package restate.read.partition;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.datafile.staging.PeriodWriter;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowSink;

/** Counts one period's rows by event hour as they are read, and passes them on. */
public final class EventHourPartitioner implements RowSink {
  private static final int ODD_TIMES_SHOWN = 3;
  private static final int RECENT = 4096;

  private final ReadRules rules;
  private final Grain grain;
  private final long endNanos;

  /** The index of the retention cut-off. Rows of earlier hours are counted but not written. */
  private final long floor;

  private final PartitionRouter router;
  private final Consumer<Reject> rejects;
  private final Map<Long, Bucket> buckets = new HashMap<>();

  /** A cache in front of the map, which would box its key for every row. */
  private final @Nullable Bucket[] recent = new Bucket[RECENT];

  private final SortedMap<EventHour, Long> duplicates = new TreeMap<>();
  private String file = "";
  private long records;
  private long dropped;
  private final NullCounts nulls;
  private @Nullable Instant newest;

  /** An event hour, with the first row that fell in it. */
  private final class Bucket {
    final long index;
    final Instant time;
    final long line;
    final String place;
    long rows;
    private final EventHour hour;
    private PeriodWriter.@Nullable Output output;

    Bucket(long index, Instant time, long line) {
      this.index = index;
      this.hour = grain.hourAt(index);
      this.time = time;
      this.line = line;
      this.place = Wording.printable(file) + ", line " + line;
    }

    PeriodWriter.Output output(RowBatch rows, int row) {
      if (output == null || !router.goesByTimeAlone()) {
        output = router.outputOf(hour, index, rows, row);
      }
      return output;
    }
  }

  /** All that a partitioner has counted, for one on another machine to add to its own counts. */
  public record Tally(
      List<HourTally> hours,
      Map<EventHour, Long> duplicates,
      long dropped,
      List<Long> nulls,
      @Nullable Instant newest) {}

  /** An event hour's rows, with the time and the line of the first. */
  public record HourTally(Instant time, long line, long rows) {}

  public EventHourPartitioner(ReadRules rules, PeriodWriter writer, Consumer<Reject> rejects) {
    EventHour cutoff = rules.cutoff();
    this.rules = rules;
    this.grain = rules.shape().grain();
    this.nulls = new NullCounts(rules.shape().columns());
    this.floor = cutoff == null ? Long.MIN_VALUE : grain.index(cutoff.start());
    this.endNanos = TimeUnit.SECONDS.toNanos(rules.end().getEpochSecond());
    this.router = new PartitionRouter(rules.shape(), writer);
    this.rejects = rejects;
  }

  public void beginFile(String name) {
    file = name;
    records = 0;
  }

  @Override
  public void rows(RowBatch rows) {
    long greatest = -1;
    for (int row = 0; row < rows.size(); row++) {
      long nanos = rows.eventNanos(row);
      long index;
      if (nanos == RowBatch.NOT_PACKED) {
        index = grain.index(rows.eventTime(row));
        see(rows.eventTime(row));
      } else {
        index = grain.indexOfNanos(nanos);
        greatest = nanos <= endNanos ? Math.max(greatest, nanos) : greatest;
      }
      Bucket bucket = recent[(int) index & (RECENT - 1)];
      if (bucket == null || bucket.index != index) {
        bucket = bucket(rows.eventTime(row), rows.line(row));
      }
      bucket.rows++;
      if (index >= floor) {
        bucket.output(rows, row).write(rows, row);
      }
    }
    records += rows.size();
    nulls.add(rows);
    if (greatest >= 0) {
      see(Instant.ofEpochSecond(0, greatest));
    }
  }

  @Override
  public void reject(Reject reject) {
    records++;
    rejects.accept(reject);
  }

  @Override
  public void dropped() {
    records++;
    dropped++;
  }

  public Tally tally() {
    return new Tally(
        buckets.values().stream()
            .sorted(Comparator.comparingLong(bucket -> bucket.line))
            .map(bucket -> new HourTally(bucket.time, bucket.line, bucket.rows))
            .toList(),
        duplicates,
        dropped,
        nulls.toList(),
        newest);
  }

  /**
   * Counts records that were read and staged elsewhere, where lines had numbers lower by the shift.
   */
  public void add(Tally tally, long lineShift) {
    for (HourTally hour : tally.hours()) {
      bucket(hour.time(), hour.line() + lineShift).rows += hour.rows();
      records += hour.rows();
    }
    dropped += tally.dropped();
    records += tally.dropped();
    tally.duplicates().forEach(this::duplicates);
    nulls.addAll(tally.nulls());
    Optional.ofNullable(tally.newest()).ifPresent(this::see);
  }

  /** Counts a record that was left out as a duplicate. */
  public void duplicate(Instant eventTime) {
    duplicates(grain.hourAt(grain.index(eventTime)), 1);
  }

  private void duplicates(EventHour hour, long count) {
    duplicates.merge(hour, count, Long::sum);
    records += count;
  }

  public SortedMap<EventHour, Long> duplicates() {
    return duplicates;
  }

  public long droppedCount() {
    return dropped;
  }

  public void addUnstoredNulls(Map<String, Long> counts) {
    nulls.addUnstored(counts);
  }

  /** Returns the nulls by column and field. */
  public Map<String, Long> nulls() {
    return nulls.byPath();
  }

  /** Returns the number of records in the current file, including rejects. */
  public long records() {
    return records;
  }

  public SortedMap<EventHour, Long> hours() {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    buckets.values().forEach(bucket -> hours.put(bucket.hour, bucket.rows));
    return hours;
  }

  public @Nullable Instant newest() {
    return newest;
  }

  private Bucket bucket(Instant eventTime, long line) {
    long index = grain.index(eventTime);
    Bucket bucket = buckets.get(index);
    if (bucket == null) {
      bucket = new Bucket(index, eventTime, line);
      buckets.put(index, bucket);
      checkSpread();
    }
    recent[(int) index & (RECENT - 1)] = bucket;
    return bucket;
  }

  private void see(Instant eventTime) {
    if (!eventTime.isAfter(rules.end()) && (newest == null || eventTime.isAfter(newest))) {
      newest = eventTime;
    }
  }

  private void checkSpread() {
    if (buckets.size() > rules.maxEventHours()) {
      Comparator<Bucket> distance =
          Comparator.comparing(bucket -> Duration.between(bucket.time, rules.end()).abs());
      String farthest =
          buckets.values().stream()
              .sorted(distance.reversed())
              .limit(ODD_TIMES_SHOWN)
              .map(bucket -> "  " + bucket.place + ": " + bucket.time)
              .collect(joining("\n"));
      throw new Refusal(
          String.format(
              Locale.ROOT,
              "Period %s has rows in more than %s, each of which would be a partition. The farthest"
                  + " so far:\n%s\nCorrect those times, or raise source.max-event-hours.",
              rules.period(),
              Wording.count(rules.maxEventHours(), "event " + grain),
              farthest));
    }
  }
}
