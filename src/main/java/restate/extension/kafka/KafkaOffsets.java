package restate.extension.kafka;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.model.ProcessTime;

/**
 * What has been taken from Kafka.
 *
 * @param last the files of the last batch, which may still be drafts
 * @param waiting files that have been landed, and neither loaded nor skipped
 * @param lost what the topic dropped before it was landed
 */
record KafkaOffsets(
    Position position,
    long records,
    List<File> last,
    Map<String, ProcessTime> waiting,
    List<Offsets> lost) {
  /** Of one partition, from the first to the last. */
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
   */
  record Cursor(int partition, long next, long end, @Nullable Instant reached) {
    boolean isBehind() {
      return next < end;
    }
  }

  /**
   * How far a topic has been landed.
   *
   * @param id Kafka's, which a topic of the same name that is made anew does not have
   * @param oldest the first period that has a file
   * @param filled up to this period, those without records have been given an empty file
   * @param lossy whether offsets have been lost since, so that a period without records is a gap
   * @param open the period that was under way when the topic was last looked at, if it has a file
   */
  record Position(
      String topic,
      String id,
      List<Cursor> cursors,
      @Nullable ProcessTime oldest,
      @Nullable ProcessTime filled,
      boolean lossy,
      @Nullable ProcessTime open) {}

  /** A landing file. It holds every record of its period that lies within these offsets. */
  record File(String name, String draft, ProcessTime period, long records, List<Offsets> offsets) {}

  /** Returns the ledger's offsets; empty until something has been landed. */
  static Optional<KafkaOffsets> of(Ledger ledger) {
    return ledger.state(KafkaLedger.INSTANCE);
  }

  /** Returns the partitions that have not been read to their end. */
  List<Cursor> behind() {
    return position.cursors().stream().filter(Cursor::isBehind).toList();
  }

  static KafkaOffsets after(@Nullable KafkaOffsets before, KafkaLedger.LandedEntry landed) {
    Map<String, ProcessTime> waiting = new TreeMap<>(before == null ? Map.of() : before.waiting);
    landed.files().forEach(file -> waiting.put(file.name(), file.period()));
    return new KafkaOffsets(
        landed.position(),
        (before == null ? 0 : before.records)
            + landed.files().stream().mapToLong(File::records).sum(),
        landed.files(),
        waiting,
        Stream.concat(
                before == null ? Stream.empty() : before.lost.stream(), landed.lost().stream())
            .toList());
  }

  /**
   * Whether the ledger has no offsets for a landing file that is named as {@code land} names its
   * own.
   */
  static boolean lacks(Ledger ledger, String name) {
    return KafkaOffsets.of(ledger)
        .map(
            offsets ->
                !offsets.waiting.containsKey(name)
                    && ledger.files().lastTaken(name).isEmpty()
                    && ledger.files().skipped(name).isEmpty())
        .orElse(true);
  }

  KafkaOffsets taken(List<String> names) {
    Map<String, ProcessTime> left = new TreeMap<>(waiting);
    names.forEach(left::remove);
    return new KafkaOffsets(position, records, last, left, lost);
  }
}
