package restate.extension.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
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
import restate.archive.Archive;
import restate.commit.Run;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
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
  private final Progress progress;
  private final Location landing;
  private final SourceSettings source;
  private final LandingBatch batchFiles;
  private final StartOffsets start;
  private final Map<Integer, KafkaOffsets.Cursor> cursors;
  private final List<KafkaOffsets.File> files = new ArrayList<>();
  private final Map<Integer, Instant> firstTimes = new HashMap<>();
  private final List<KafkaOffsets.Loss> earlierLosses;
  private final Instant now;
  private KafkaOffsets.Position position;
  private List<KafkaOffsets.Offsets> unrecorded;
  private Range<Long> periodMillis = Range.closedOpen(0L, 0L);
  private PeriodId period;

  private Land(
      Run run,
      TableContext workspace,
      Location landing,
      LandingBatch batchFiles,
      StartOffsets start,
      KafkaOffsets.Position position,
      List<KafkaOffsets.Loss> earlierLosses) {
    this.earlierLosses = earlierLosses;
    this.run = run;
    this.progress = workspace.progress();
    this.landing = landing;
    this.source = workspace.settings().source();
    this.batchFiles = batchFiles;
    this.start = start;
    this.cursors = new TreeMap<>(start.cursors());
    this.now = workspace.clock().instant();
    this.position = position;
    this.unrecorded = start.lost();
    this.period = source.period().containing(now, source.nameZone());
  }

  static void perform(
      Run run,
      TableContext workspace,
      Archive archive,
      Optional<String> choice,
      boolean acceptLoss) {
    TableSettings table = workspace.settings();
    KafkaSettings settings =
        table
            .section(KafkaSettings.class)
            .orElseThrow(
                () ->
                    new Failure(
                        ErrorCode.CONFIG,
                        "There is no topic to land. Put this in the configuration: kafka: {servers: \"host:9092\", topic: NAME}"));
    Location landing = workspace.open(table.requireLanding());
    List<String> schemas =
        Optional.ofNullable(table.source().read().schemas())
            .map(Path::of)
            .map(AvroSchemas::in)
            .orElse(List.of());
    Optional<KafkaOffsets> offsets = KafkaOffsets.of(run.ledger());
    offsets.ifPresent(known -> known.position().checkPeriod(table.source().period()));
    run.unlessDryRun(
        () -> {
          landing.makeFolder();
          LandingBatch.publish(landing, offsets.map(KafkaOffsets::last).orElse(List.of()));
        });
    LandingBatch.deleteLeftovers(run, landing);
    try (Topic topic = new Topic(settings)) {
      Topic.Metadata found = topic.survey();
      StartOffsets start = StartOffsets.of(run, workspace, archive, settings, topic, found, choice);
      Optional<KafkaOffsets.Position> old =
          offsets
              .map(KafkaOffsets::position)
              .filter(
                  known ->
                      known.topic().equals(settings.topic())
                          && StartOffsets.mayBeSame(known.id(), found.id()))
              .map(known -> known.withId(found.id()));
      SchemaRegistry registry =
          new SchemaRegistry(
              settings,
              table.source().read().schemas(),
              topic.property(SchemaRegistry.CREDENTIALS));
      try (LandingBatch batchFiles =
          new LandingBatch(landing, settings.topic(), found.id(), schemas, registry)) {
        new Land(
                run,
                workspace,
                landing,
                batchFiles,
                start,
                old.orElse(
                    new KafkaOffsets.Position(
                        settings.topic(), found.id(), List.of(), null, null, false, null, null)),
                offsets.filter(any -> !acceptLoss).map(KafkaOffsets::losses).orElse(List.of()))
            .drain(topic, found);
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
    if (!periodMillis.contains(time.toEpochMilli())) {
      period = source.period().containing(time, source.nameZone());
      long minute = time.toEpochMilli() - time.toEpochMilli() % 60_000;
      periodMillis = Range.closedOpen(minute, minute + 60_000);
    }
    firstTimes.putIfAbsent(partition, time);
    batchFiles.add(period, partition, offset, timestamp, record.value());
    cursors.put(
        partition,
        new KafkaOffsets.Cursor(
            partition,
            offset + 1,
            cursor(partition).end(),
            time,
            record
                .leaderEpoch()
                .map(epoch -> new KafkaOffsets.Landmark(offset, epoch))
                .orElse(null)));
    if (batchFiles.isFull()) {
      commit(position.filled(), true);
    }
  }

  @Override
  public void passed(int partition, long offset) {
    cursors.put(partition, cursor(partition).at(offset, cursor(partition).reached()));
  }

  private void drain(Topic topic, Topic.Metadata found) {
    Map<Integer, Range<Long>> wanted = new TreeMap<>();
    found
        .partitions()
        .forEach(
            (partition, extent) -> {
              if (cursor(partition).next() < extent.readable()) {
                wanted.put(
                    partition, Range.closedOpen(cursor(partition).next(), extent.readable()));
              }
            });
    try {
      if (run.report().isDryRun()) {
        wanted.forEach((partition, offsets) -> passed(partition, offsets.upperEndpoint()));
      } else {
        read(topic, wanted);
      }
    } finally {
      run.report().detail(result());
      if (!start.lost().isEmpty()) {
        run.report()
            .warn("These records cannot be landed: offsets " + Wording.some(start.lost()) + ".");
      }
    }
    if (!start.lost().isEmpty() && !run.report().isDryRun()) {
      throw new Failure(
          ErrorCode.RECORDS_LOST,
          "Records were lost to the topic's retention or to a truncated partition, and all others have landed. Load them: restate load"
              + "\nLand more often, or have the topic keep records longer.");
    }
  }

  private void read(Topic topic, Map<Integer, Range<Long>> wanted) {
    if (!wanted.isEmpty()) {
      progress.step(Progress.Step.READ, position.topic());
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
    Optional<Instant> furthest =
        cursors.values().stream()
            .flatMap(cursor -> Stream.ofNullable(cursor.reached()))
            .max(Comparator.naturalOrder());
    cursors.replaceAll(
        (partition, cursor) ->
            cursor.isBehind() ? cursor : cursor.at(cursor.next(), furthest.orElse(null)));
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
    known.tailSet(source.period().containing(now.plus(SKEW), source.nameZone()), false).clear();
    known.add(from);
    List<PeriodRange> gaps =
        position.lossy()
            ? List.of()
            : source.period().missing(List.copyOf(known.tailSet(from, true)), source.nameZone());
    for (PeriodRange gap : gaps) {
      List<PeriodId> empty =
          source
              .period()
              .between(gap.first(), gap.last(), source.nameZone())
              .limit(MOST_EMPTY + 1L)
              .toList();
      for (PeriodId one : empty.size() > MOST_EMPTY ? List.<PeriodId>of() : empty) {
        batchFiles.addEmpty(one);
        if (batchFiles.isFull()) {
          commit(position.filled(), true);
        }
      }
    }
    commit(known.last(), false);
  }

  /** Records the batch in the ledger and moves its files into landing, unless nothing changed. */
  private void commit(@Nullable PeriodId filled, boolean keepLossy) {
    List<KafkaOffsets.File> batch = batchFiles.finish();
    List<PeriodId> periods = batch.stream().map(KafkaOffsets.File::period).toList();
    PeriodId oldest =
        Stream.concat(Stream.ofNullable(position.oldest()), periods.stream())
            .min(Comparator.naturalOrder())
            .orElse(null);
    PeriodId present = source.period().containing(now, source.nameZone());
    boolean open =
        Stream.concat(Stream.of(position.open(), filled).filter(Objects::nonNull), periods.stream())
            .anyMatch(one -> one.compareTo(present) >= 0);
    List<KafkaOffsets.Loss> losses =
        Stream.concat(earlierLosses.stream(), start.losses(firstTimes, now)).toList();
    KafkaOffsets.Position next =
        new KafkaOffsets.Position(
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
    progress.step(Progress.Step.INTENT, position.topic());
    batch.forEach(file -> LandingBatch.checkReady(landing, file));
    run.record(new KafkaLedger.LandedEntry(run.stamp(), next, batch, unrecorded));
    position = next;
    unrecorded = List.of();
    files.addAll(batch);
    progress.step(Progress.Step.COMMIT, position.topic());
    run.checkLock();
    LandingBatch.publish(landing, batch);
  }

  private LandResult result() {
    List<KafkaOffsets.Cursor> reached =
        run.report().isDryRun() ? List.copyOf(cursors.values()) : position.cursors();
    List<LandResult.Part> parts =
        reached.stream()
            .filter(cursor -> start.cursors().containsKey(cursor.partition()))
            .map(
                cursor ->
                    new LandResult.Part(
                        cursor.partition(),
                        requireNonNull(start.cursors().get(cursor.partition())).next(),
                        cursor.next(),
                        cursor.end()))
            .filter(part -> part.from() < part.end())
            .toList();
    return new LandResult(
        position.topic(),
        files.stream().mapToLong(KafkaOffsets.File::records).sum(),
        parts,
        files.stream()
            .map(
                file ->
                    new LandResult.File(file.name(), file.period(), file.records(), file.offsets()))
            .toList(),
        start.lost());
  }

  private KafkaOffsets.Cursor cursor(int partition) {
    return requireNonNull(cursors.get(partition));
  }
}
