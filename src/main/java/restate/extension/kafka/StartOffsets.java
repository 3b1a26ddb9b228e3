package restate.extension.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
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
import restate.extension.kafka.KafkaOffsets.Cursor;
import restate.extension.kafka.KafkaOffsets.Landmark;
import restate.extension.kafka.KafkaOffsets.Loss;
import restate.extension.kafka.KafkaOffsets.Offsets;
import restate.extension.kafka.KafkaOffsets.Position;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.storage.Location;

/**
 * The offset from which each Kafka partition is to be read, and any offsets that were lost.
 *
 * @param position what the ledger has of this topic, which is nothing at first
 */
record StartOffsets(Position position, Map<Integer, Cursor> cursors, List<Offsets> lost) {
  /** Brokers before Kafka 2.8 give every topic this id, so an upgrade gives it another. */
  private static final String NO_ID = Uuid.ZERO_UUID.toString();

  /**
   * Works out the start offsets. The choice, if there is one, is {@code earliest}, {@code latest}
   * or a period. It applies only where the ledger's offsets cannot be used.
   */
  static StartOffsets of(Run run, Archive archive, Topic topic, Optional<String> choice) {
    Position none =
        new Position(topic.name(), topic.id(), List.of(), null, null, false, null, null);
    Position known = KafkaOffsets.of(run.ledger()).map(KafkaOffsets::position).orElse(none);
    Optional<String> otherTopic = otherTopic(known, topic);
    Optional<String> stale =
        otherTopic.or(
            () -> unrecorded(run.ledger(), run.folders().landing().orElseThrow(), archive));
    if (stale.isPresent() && choice.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          stale.get()
              + "\nSay where to go on: restate land --start earliest, latest, or a period.");
    }
    List<Cursor> old = stale.isPresent() ? List.of() : known.cursors();
    String where = choice.orElse("earliest");
    if (!checkEnds(old, topic, where) && !old.isEmpty() && choice.isPresent()) {
      run.report().warn("--start is passed over, since the ledger has this topic's offsets.");
    }
    Position position = otherTopic.isPresent() ? none : known.withId(topic.id());
    return resuming(position, old, chosen(run.settings().source(), topic, where), topic);
  }

  /** Returns the lost offsets with their times, given each partition's first record after them. */
  Stream<Loss> losses(Map<Integer, Instant> firstTimes, Instant now) {
    return lost.stream()
        .map(
            offsets ->
                new Loss(
                    offsets,
                    requireNonNull(cursors.get(offsets.partition())).reached(),
                    firstTimes.getOrDefault(offsets.partition(), now)));
  }

  static boolean mayBeSame(String id, String other) {
    return id.equals(other) || id.equals(NO_ID) || other.equals(NO_ID);
  }

  private static StartOffsets resuming(
      Position position, List<Cursor> old, Map<Integer, Long> chosen, Topic topic) {
    Map<Integer, Long> reused = Truncations.find(topic, old);
    Map<Integer, Cursor> cursors = new TreeMap<>();
    Map<Integer, Cursor> known = Maps.uniqueIndex(old, Cursor::partition);
    Instant furthest = Cursor.furthest(old);
    List<Offsets> lost = new ArrayList<>();
    for (int partition : topic.partitions().keySet()) {
      Topic.Extent extent = requireNonNull(topic.partitions().get(partition));
      // A Kafka partition that was added since the last run is read from its start.
      Cursor cursor = known.getOrDefault(partition, new Cursor(partition, 0, 0, furthest, null));
      boolean restarts = old.isEmpty() || cursor.next() > extent.end();
      long next = restarts ? requireNonNull(chosen.get(partition)) : cursor.next();
      if (next < extent.first()) {
        lost.add(new Offsets(partition, next, extent.first() - 1));
      }
      Long firstReused = reused.get(partition);
      if (firstReused != null) {
        lost.add(new Offsets(partition, firstReused, next - 1));
      }
      Landmark landmark = firstReused == null && next == cursor.next() ? cursor.landmark() : null;
      long first = Math.max(next, extent.first());
      cursors.put(
          partition, new Cursor(partition, first, extent.end(), cursor.reached(), landmark));
    }
    return new StartOffsets(position, cursors, lost);
  }

  /**
   * Returns true if a Kafka partition ends before its cursor. In that case a start at {@code
   * earliest} fails, because the earliest records have already been landed.
   */
  private static boolean checkEnds(List<Cursor> cursors, Topic topic, String choice) {
    for (Cursor cursor : cursors) {
      Topic.Extent extent = topic.partitions().get(cursor.partition());
      if (extent != null && extent.end() < cursor.next()) {
        if (choice.equals("earliest")) {
          throw new Failure(
              ErrorCode.CONFIG,
              "Partition "
                  + cursor.partition()
                  + " ends before offset "
                  + cursor.next()
                  + ", up to which it has been landed, so the brokers have lost records.\nSay where to go on: restate land --start latest, or a period.");
        }
        return true;
      }
    }
    return false;
  }

  /** Describes the topic that the position belongs to, unless it is this one. */
  private static Optional<String> otherTopic(Position known, Topic topic) {
    boolean sameName = known.topic().equals(topic.name());
    String other = sameName ? "another topic of this name" : "the topic " + known.topic();
    return sameName && mayBeSame(known.id(), topic.id())
        ? Optional.empty()
        : Optional.of(
            "The ledger's offsets are those of "
                + other
                + ". Check kafka.servers and kafka.topic.");
  }

  /**
   * Describes any sign that the ledger was lost or restored, in which case its offsets would land
   * records a second time.
   */
  private static Optional<String> unrecorded(Ledger ledger, Location landing, Archive archive) {
    List<String> unknown = KafkaOffsets.unrecorded(ledger, landing.names().stream().sorted());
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

  private static Map<Integer, Long> chosen(SourceSettings source, Topic topic, String choice) {
    return switch (choice) {
      case "earliest" -> Maps.transformValues(topic.partitions(), Topic.Extent::first);
      case "latest" -> Maps.transformValues(topic.partitions(), Topic.Extent::readable);
      default -> {
        PeriodId period = Configuration.flag("--start", choice, source.period()::period);
        yield topic.offsetsAt(period.start(source.nameZone()));
      }
    };
  }
}
