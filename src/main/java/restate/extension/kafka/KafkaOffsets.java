package restate.extension.kafka;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.format.kafka.KafkaFile;
import restate.ledger.Ledger;
import restate.model.Omittable;
import restate.model.PeriodId;
import restate.model.PeriodLength;

/**
 * The ledger's record of what has been consumed from Kafka.
 *
 * @param last the files of the last batch, which may still be drafts
 * @param waiting files that have been landed, and neither loaded nor skipped
 * @param lost the offsets that the topic dropped before they were landed
 */
record KafkaOffsets(
    Position position,
    long records,
    List<File> last,
    Map<String, PeriodId> waiting,
    List<Offsets> lost) {
  /** A range of offsets in one Kafka partition, including both the first and the last. */
  record Offsets(int partition, long first, long last) {
    @Override
    public String toString() {
      return first + " to " + last + " of partition " + partition;
    }
  }

  /**
   * How far one partition has been landed.
   *
   * @param end where the partition ended when it was last looked at
   * @param reached the timestamp of the last record that was landed
   * @param landmark that record's place in the log, if the brokers gave it
   */
  record Cursor(
      int partition,
      long next,
      long end,
      @Nullable Instant reached,
      @Omittable @Nullable Landmark landmark) {
    Cursor at(long offset, @Nullable Instant time) {
      return new Cursor(partition, offset, end, time, landmark);
    }

    boolean isBehind() {
      return next < end;
    }

    /** Returns the latest timestamp that any of these has reached, or null if none has one. */
    static @Nullable Instant furthest(Collection<Cursor> cursors) {
      return cursors.stream()
          .map(Cursor::reached)
          .filter(Objects::nonNull)
          .max(Comparator.naturalOrder())
          .orElse(null);
    }
  }

  /**
   * A record's offset and leader epoch, by which a broker can tell whether its log still leads
   * there.
   */
  record Landmark(long offset, int epoch) {}

  /**
   * Lost offsets, whose event hours are held until an operator accepts the loss.
   *
   * @param after the timestamp of the last record before them, if one was landed
   * @param before the timestamp of the first record after them, or else when the loss was found
   */
  record Loss(Offsets offsets, @Nullable Instant after, Instant before) {}

  /**
   * How far a topic has been landed.
   *
   * @param id Kafka's topic id, which changes if the topic is created again under the same name
   * @param oldest the first period that has a file
   * @param filled the period up to which every period without records has been given an empty file
   * @param lossy whether offsets have been lost since then, which makes an empty period a gap
   * @param open the period that was under way when the topic was last looked at, if it has a file
   * @param losses the losses that have not been accepted, or null if there are none
   */
  record Position(
      String topic,
      String id,
      List<Cursor> cursors,
      @Nullable PeriodId oldest,
      @Nullable PeriodId filled,
      boolean lossy,
      @Nullable PeriodId open,
      @Omittable @Nullable List<Loss> losses) {
    /** Fails if the files that have been landed are named for periods of another length. */
    void checkPeriod(PeriodLength length) {
      if (oldest != null && oldest.digits().length() != length.shape().length()) {
        throw new Failure(
            ErrorCode.CONFIG,
            "Files have been landed for periods such as "
                + oldest
                + ", so source.period cannot change. Set it back.");
      }
    }

    Position withId(String other) {
      return new Position(topic, other, cursors, oldest, filled, lossy, open, losses);
    }
  }

  /** A landing file. It holds every record of its period that lies within these offsets. */
  record File(String name, String draft, PeriodId period, long records, List<Offsets> offsets) {}

  /** Returns the ledger's offsets; empty until something has been landed. */
  static Optional<KafkaOffsets> of(Ledger ledger) {
    return ledger.state(KafkaLedger.PART);
  }

  /** Returns the partitions that have not been read to their end. */
  List<Cursor> behind() {
    return position.cursors().stream().filter(Cursor::isBehind).toList();
  }

  /** Returns the losses that no operator has accepted. */
  List<Loss> losses() {
    return Objects.requireNonNullElse(position.losses(), List.of());
  }

  static KafkaOffsets after(Optional<KafkaOffsets> old, KafkaLedger.LandedEntry landed) {
    KafkaOffsets before =
        old.orElse(new KafkaOffsets(landed.position(), 0, List.of(), Map.of(), List.of()));
    Map<String, PeriodId> waiting = new TreeMap<>(before.waiting);
    landed.files().forEach(file -> waiting.put(file.name(), file.period()));
    return new KafkaOffsets(
        landed.position(),
        before.records + records(landed.files()),
        landed.files(),
        waiting,
        Stream.concat(before.lost.stream(), landed.lost().stream()).toList());
  }

  static long records(List<File> files) {
    return files.stream().mapToLong(File::records).sum();
  }

  /** Returns those of the files that {@code land} has named, and whose offsets the ledger lacks. */
  static List<String> unrecorded(Ledger ledger, Stream<String> names) {
    Optional<KafkaOffsets> offsets = of(ledger);
    return names
        .filter(KafkaFile::isLanded)
        .filter(
            name ->
                offsets.isEmpty()
                    || (!offsets.get().waiting.containsKey(name)
                        && ledger.files().lastTaken(name).isEmpty()
                        && ledger.files().skipped(name).isEmpty()))
        .toList();
  }

  KafkaOffsets taken(List<String> names) {
    Map<String, PeriodId> left = new TreeMap<>(waiting);
    names.forEach(left::remove);
    return new KafkaOffsets(position, records, last, left, lost);
  }
}
