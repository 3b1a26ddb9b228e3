package restate.extension.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.kafka.KafkaOffsets.Cursor;
import restate.extension.kafka.KafkaOffsets.Landmark;
import restate.extension.kafka.KafkaOffsets.Loss;
import restate.extension.kafka.KafkaOffsets.Position;
import restate.format.avro.AvroSchemas;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.report.Progress;
import restate.storage.Location;

/**
 * Reads a topic up to the end offsets that it had when the run began. A batch is committed once the
 * ledger records its offsets and the names of its draft files. After a crash, the next run repeats
 * an uncommitted batch and finishes a committed one.
 */
final class Land implements Topic.Sink {
  /** A longer run of empty periods is left as a gap, because one wrong timestamp may cause it. */
  private static final int MOST_EMPTY = 1_000;

  /** A timestamp further ahead than this would open periods that have not begun. */
  private static final Duration SKEW = Duration.ofMinutes(5);

  private final Run run;
  private final Location landing;
  private final SourceSettings source;
  private final LandingBatch drafts;
  private final StartOffsets start;
  private final Map<Integer, Cursor> cursors;
  private final List<KafkaOffsets.File> files = new ArrayList<>();
  private final Map<Integer, Instant> firstTimes = new HashMap<>();
  private final List<Loss> earlierLosses;
  private final List<Loss> compacted = new ArrayList<>();
  private final List<KafkaOffsets.Offsets> unrecorded;
  private final OffsetHoles holes;
  private final Instant now;
  private Position position;

  // The last record's minute and its period, which is costly to work out for every record.
  private long minute = -1;
  private PeriodId period;

  private Land(
      Run run,
      Topic topic,
      Location landing,
      LandingBatch drafts,
      StartOffsets start,
      boolean acceptLoss) {
    this.run = run;
    this.landing = landing;
    this.source = run.settings().source();
    this.drafts = drafts;
    this.start = start;
    this.cursors = new TreeMap<>(start.cursors());
    this.earlierLosses =
        acceptLoss
            ? List.of()
            : KafkaOffsets.of(run.ledger()).map(KafkaOffsets::losses).orElse(List.of());
    this.now = run.platform().clock().instant();
    this.position = start.position();
    this.unrecorded = new ArrayList<>(start.lost());
    this.holes = new OffsetHoles(topic, now);
    this.period = periodAt(now);
  }

  static void perform(RunContext context, Optional<String> choice, boolean acceptLoss) {
    Run run = context.run();
    TableSettings table = run.settings();
    KafkaSettings settings = table.section(KafkaSettings.class).orElse(null);
    if (settings == null) {
      throw new Failure(
          ErrorCode.CONFIG,
          "There is no topic to land. Put this in the configuration: kafka: {servers: \"host:9092\", topic: NAME}");
    }
    Location landing = context.tableContext().open(table.requireLanding());
    String folder = table.source().read().schemas();
    List<String> schemas = folder == null ? List.of() : AvroSchemas.in(Path.of(folder));
    KafkaOffsets.of(run.ledger())
        .ifPresent(known -> known.position().checkPeriod(table.source().period()));
    LandingBatch.recover(run, landing);
    try (Topic topic = new Topic(settings)) {
      StartOffsets start = StartOffsets.of(run, context.files().archive(), topic, choice);
      SchemaRegistry registry =
          new SchemaRegistry(settings, folder, topic.property(SchemaRegistry.CREDENTIALS));
      try (LandingBatch drafts = new LandingBatch(landing, topic, schemas, registry)) {
        new Land(run, topic, landing, drafts, start, acceptLoss).drain(topic);
      }
    }
  }

  @Override
  public void record(ConsumerRecord<byte[], byte[]> record) {
    int partition = record.partition();
    long offset = record.offset();
    long timestamp = record.timestamp();

    Instant time =
        timestamp < 0 || timestamp > now.toEpochMilli() + SKEW.toMillis()
            ? now
            : Instant.ofEpochMilli(timestamp);
    if (time.getEpochSecond() / 60 != minute) {
      minute = time.getEpochSecond() / 60;
      period = periodAt(time);
    }
    firstTimes.putIfAbsent(partition, time);
    drafts.add(period, record);
    notePassed(partition, offset, time);
    Landmark landmark = record.leaderEpoch().map(epoch -> new Landmark(offset, epoch)).orElse(null);
    cursors.put(
        partition, new Cursor(partition, offset + 1, cursor(partition).end(), time, landmark));
    commitIfFull();
  }

  @Override
  public void passed(int partition, long offset) {
    notePassed(partition, offset, now);
    cursors.put(partition, cursor(partition).at(offset, cursor(partition).reached()));
  }

  /** What a topic had dropped before it was first landed is no loss. */
  private void notePassed(int partition, long offset, Instant time) {
    if (!start.position().cursors().isEmpty()) {
      holes.pass(cursor(partition), offset, time);
    }
  }

  private List<KafkaOffsets.Offsets> lost() {
    return Stream.concat(start.lost().stream(), compacted.stream().map(Loss::offsets)).toList();
  }

  private void drain(Topic topic) {
    Map<Integer, Long> wanted = new TreeMap<>(Maps.transformValues(cursors, Cursor::next));
    wanted.entrySet().removeIf(from -> from.getValue() >= topic.readable(from.getKey()));
    try {
      if (run.report().isDryRun()) {
        wanted.keySet().forEach(partition -> passed(partition, topic.readable(partition)));
      } else {
        read(topic, wanted);
      }
    } finally {
      run.report().detail(result());
      if (!lost().isEmpty()) {
        run.report()
            .warn("Records that cannot be landed had the offsets " + Wording.some(lost()) + ".");
      }
    }
    if (!lost().isEmpty() && !run.report().isDryRun()) {
      throw new Failure(
          ErrorCode.RECORDS_LOST,
          "Records were lost to the topic's retention or compaction, or to a truncated partition, and all others have landed. Load them: restate load"
              + "\nLand more often, or have the topic keep records longer with retention.ms and min.compaction.lag.ms.");
    }
  }

  private void read(Topic topic, Map<Integer, Long> wanted) {
    if (!wanted.isEmpty()) {
      run.step(Progress.Step.READ, position.topic());
      try {
        topic.read(wanted, this);
      } catch (Failure e) {
        if (e.code() == ErrorCode.KAFKA_FAILED) {
          commit(position.filled(), true);
        }
        throw e;
      }
    }
    // An idle Kafka partition counts as having reached the latest timestamp of any partition. This
    // matters if it later falls behind.
    Instant furthest = Cursor.furthest(cursors.values());
    cursors.replaceAll((partition, one) -> one.isBehind() ? one : one.at(one.next(), furthest));
    commit(position.filled(), true);
    fill();
  }

  /** Gives each period that had no records an empty file, so that it does not count as a gap. */
  private void fill() {
    PeriodId from = position.filled() != null ? position.filled() : position.oldest();
    if (from == null) {
      return;
    }
    NavigableSet<PeriodId> known =
        new TreeSet<>(run.ledger().periods(Optional.empty()).tailSet(from, true));
    known.addAll(KafkaOffsets.of(run.ledger()).orElseThrow().waiting().values());
    known.tailSet(periodAt(now.plus(SKEW)), false).clear();
    known.add(from);
    List<PeriodRange> gaps =
        position.lossy()
            ? List.of()
            : source.period().missing(List.copyOf(known.tailSet(from, true)), source.nameZone());
    for (PeriodRange gap : gaps) {
      if (source.period().count(gap, source.nameZone()) <= MOST_EMPTY) {
        source.period().between(gap.first(), gap.last(), source.nameZone()).forEach(this::addEmpty);
      }
    }
    commit(known.last(), false);
  }

  private void addEmpty(PeriodId empty) {
    drafts.addEmpty(empty);
    commitIfFull();
  }

  private void commitIfFull() {
    if (drafts.isFull()) {
      commit(position.filled(), true);
    }
  }

  /** Records the batch in the ledger and moves its files into landing, unless nothing changed. */
  private void commit(@Nullable PeriodId filled, boolean keepLossy) {
    for (Loss loss : holes.fetchLosses()) {
      compacted.add(loss);
      unrecorded.add(loss.offsets());
    }
    List<KafkaOffsets.File> batch = drafts.finish();
    List<PeriodId> periods = batch.stream().map(KafkaOffsets.File::period).toList();
    PeriodId oldest =
        Stream.concat(Stream.ofNullable(position.oldest()), periods.stream())
            .min(Comparator.naturalOrder())
            .orElse(null);
    PeriodId present = periodAt(now);
    boolean open =
        Stream.concat(Stream.of(position.open(), filled).filter(Objects::nonNull), periods.stream())
            .anyMatch(one -> one.compareTo(present) >= 0);
    List<Loss> losses =
        Streams.concat(earlierLosses.stream(), start.losses(firstTimes, now), compacted.stream())
            .toList();
    Position next =
        new Position(
            position.topic(),
            position.id(),
            List.copyOf(cursors.values()),
            oldest,
            filled,
            keepLossy && (position.lossy() || !unrecorded.isEmpty()),
            open ? present : null,
            losses.isEmpty() ? null : losses);
    if (batch.isEmpty() && next.equals(position)) {
      return;
    }
    run.step(Progress.Step.INTENT, position.topic());
    batch.forEach(file -> LandingBatch.checkReady(landing, file));
    run.record(new KafkaLedger.LandedEntry(run.stamp(), next, batch, List.copyOf(unrecorded)));
    position = next;
    unrecorded.clear();
    files.addAll(batch);
    run.step(Progress.Step.COMMIT, position.topic());
    run.checkLock();
    LandingBatch.publish(landing, batch);
  }

  private LandResult result() {
    List<LandResult.Part> parts = new ArrayList<>();
    for (Cursor reached : run.report().isDryRun() ? cursors.values() : position.cursors()) {
      Cursor from = start.cursors().get(reached.partition());
      if (from != null && from.next() < reached.end()) {
        parts.add(
            new LandResult.Part(from.partition(), from.next(), reached.next(), reached.end()));
      }
    }
    return new LandResult(
        position.topic(),
        KafkaOffsets.records(files),
        parts,
        files.stream().map(LandResult.File::of).toList(),
        lost());
  }

  private PeriodId periodAt(Instant time) {
    return source.period().containing(time, source.nameZone());
  }

  private Cursor cursor(int partition) {
    return requireNonNull(cursors.get(partition));
  }
}
