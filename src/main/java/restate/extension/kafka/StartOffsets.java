package restate.extension.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import restate.archive.Archive;
import restate.commit.Run;
import restate.config.Configuration;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.format.kafka.KafkaFile;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.storage.Location;

/** The offset from which each Kafka partition is to be read, and any offsets that were lost. */
record StartOffsets(Map<Integer, KafkaOffsets.Cursor> cursors, List<KafkaOffsets.Offsets> lost) {

  /** Brokers before Kafka 2.8 give every topic this id, so an upgrade gives it another. */
  private static final String NO_ID = Uuid.ZERO_UUID.toString();

  /**
   * Works out the start offsets. The choice, if there is one, is {@code earliest}, {@code latest}
   * or a period. It applies only where the ledger's offsets cannot be used.
   */
  static StartOffsets of(
      Run run,
      TableContext workspace,
      Archive archive,
      KafkaSettings settings,
      Topic topic,
      Topic.Metadata found,
      Optional<String> choice) {
    Optional<KafkaOffsets.Position> known =
        KafkaOffsets.of(run.ledger()).map(KafkaOffsets::position);
    Optional<String> stale =
        known
            .filter(position -> !isSameTopic(position, settings.topic(), found))
            .map(
                position ->
                    "The ledger's offsets are those of "
                        + (position.topic().equals(settings.topic())
                            ? "another topic of this name"
                            : "the topic " + position.topic())
                        + ". Check kafka.servers and kafka.topic.")
            .or(
                () ->
                    unrecorded(run.ledger(), workspace.folders().landing().orElseThrow(), archive));
    if (stale.isPresent() && choice.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          stale.get()
              + "\nSay where to go on: restate land --start earliest, latest, or a period.");
    }
    Map<Integer, KafkaOffsets.Cursor> old = new HashMap<>();
    known
        .filter(any -> stale.isEmpty())
        .ifPresent(
            position -> position.cursors().forEach(cursor -> old.put(cursor.partition(), cursor)));
    if (!checkEnds(old.values(), found, choice) && !old.isEmpty() && choice.isPresent()) {
      run.report().warn("--start is passed over, since the ledger has this topic's offsets.");
    }
    Instant furthest =
        old.values().stream()
            .flatMap(cursor -> Stream.ofNullable(cursor.reached()))
            .max(Comparator.naturalOrder())
            .orElse(null);
    Map<Integer, Long> chosen =
        chosen(workspace.settings().source(), topic, found, choice.orElse("earliest"));
    Map<Integer, Long> reused = Truncations.find(topic, settings.topic(), found, old.values());
    StartOffsets start = new StartOffsets(new TreeMap<>(), new ArrayList<>());
    found
        .partitions()
        .forEach(
            (partition, extent) -> {
              // A Kafka partition that was added since the last run is read from its start.
              KafkaOffsets.Cursor cursor =
                  old.getOrDefault(
                      partition, new KafkaOffsets.Cursor(partition, 0, 0, furthest, null));
              long next =
                  old.isEmpty() || cursor.next() > extent.end()
                      ? requireNonNull(chosen.get(partition))
                      : cursor.next();
              if (next < extent.first()) {
                start.lost.add(new KafkaOffsets.Offsets(partition, next, extent.first() - 1));
              }
              Long firstReused = reused.get(partition);
              if (firstReused != null) {
                start.lost.add(new KafkaOffsets.Offsets(partition, firstReused, next - 1));
              }
              start.cursors.put(
                  partition,
                  new KafkaOffsets.Cursor(
                      partition,
                      Math.max(next, extent.first()),
                      extent.end(),
                      cursor.reached(),
                      firstReused == null && next == cursor.next() ? cursor.landmark() : null));
            });
    return start;
  }

  /** Returns the lost offsets with their times, given each partition's first record after them. */
  Stream<KafkaOffsets.Loss> losses(Map<Integer, Instant> firstTimes, Instant now) {
    return lost.stream()
        .map(
            offsets ->
                new KafkaOffsets.Loss(
                    offsets,
                    requireNonNull(cursors.get(offsets.partition())).reached(),
                    firstTimes.getOrDefault(offsets.partition(), now)));
  }

  private static boolean isSameTopic(
      KafkaOffsets.Position known, String topic, Topic.Metadata found) {
    return known.topic().equals(topic) && mayBeSame(known.id(), found.id());
  }

  static boolean mayBeSame(String id, String other) {
    return id.equals(other) || id.equals(NO_ID) || other.equals(NO_ID);
  }

  /**
   * Returns true if a Kafka partition ends before its cursor. In that case a start at {@code
   * earliest} fails, because the earliest records have already been landed.
   */
  private static boolean checkEnds(
      Collection<KafkaOffsets.Cursor> cursors, Topic.Metadata found, Optional<String> choice) {
    Optional<KafkaOffsets.Cursor> past =
        cursors.stream()
            .filter(
                cursor ->
                    Optional.ofNullable(found.partitions().get(cursor.partition()))
                        .filter(extent -> extent.end() < cursor.next())
                        .isPresent())
            .findFirst();
    if (past.isPresent() && choice.orElse("earliest").equals("earliest")) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Partition "
              + past.get().partition()
              + " ends before offset "
              + past.get().next()
              + ", up to which it has been landed, so the brokers have lost records.\nSay where to go on: restate land --start latest, or a period.");
    }
    return past.isPresent();
  }

  /**
   * Describes any sign that the ledger was lost or restored, in which case its offsets would land
   * records a second time.
   */
  private static Optional<String> unrecorded(Ledger ledger, Location landing, Archive archive) {

    List<String> unknown =
        landing.names().stream()
            .filter(KafkaFile::isLanded)
            .filter(name -> KafkaOffsets.lacks(ledger, name))
            .sorted()
            .toList();
    if (!unknown.isEmpty()) {
      return Optional.of(
          "The ledger has no offsets for "
              + Wording.some(unknown)
              + " in landing. If it was lost or is a backup, restore the newest.");
    }
    boolean filled =
        KafkaOffsets.of(ledger).isEmpty()
            && (ledger.summaries().isEmpty()
                ? !archive.folders().isEmpty()
                : ledger.summaries().stream()
                    .anyMatch(period -> period.files() == 0 && period.rows() > 0));
    return filled
        ? Optional.of(
            "The ledger has no offsets, and the table has rows that it did not load, which may be this topic's.")
        : Optional.empty();
  }

  private static Map<Integer, Long> chosen(
      SourceSettings source, Topic topic, Topic.Metadata found, String choice) {
    if (choice.equals("earliest") || choice.equals("latest")) {
      return Maps.transformValues(
          found.partitions(),
          choice.equals("earliest") ? Topic.Extent::first : Topic.Extent::readable);
    }
    PeriodId period = Configuration.flag("--start", choice, source.period()::period);
    Map<Integer, Long> offsets =
        topic.offsetsAt(found.partitions().keySet(), period.start(source.nameZone()));
    offsets.replaceAll(
        (partition, offset) -> {
          long readable = requireNonNull(found.partitions().get(partition)).readable();
          return offset < 0 ? readable : Math.min(offset, readable);
        });
    return offsets;
  }
}
