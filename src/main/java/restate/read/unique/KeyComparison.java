package restate.read.unique;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import restate.error.Pause;
import restate.model.UniqueKey;
import restate.storage.HashBuckets;
import restate.storage.Workers;

/**
 * Compares one period's keys with each other and with those in its window. Only a few buckets are
 * in memory at a time. The period's stored keys, if it has any, come before its collected ones.
 */
final class KeyComparison {
  private static final int BUCKETS_AT_ONCE = 4;

  /** Below this, handing a bucket to another thread takes longer than the work. */
  private static final int BYTES_WORTH_A_THREAD = 16 * 1024;

  private static final Source NOTHING = bucket -> new Section(false, visitor -> {});

  private final UniqueKey rule;
  private final Precedence precedence;
  private final CollectedKeys collected;
  private final BitSet duplicates = new BitSet();
  private final Effects effects = new Effects();
  private long notable;

  /** The keys of another period in the window. */
  record Neighbor(Precedence.Side side, Source keys) {}

  /** Gives a period's entries. It is asked for each bucket in turn. */
  interface Source {
    Section next(int bucket);
  }

  /** One bucket's entries, which any thread may visit. */
  record Section(boolean isLarge, Consumer<Consumer<KeyEntry>> entries) {
    static Section of(ByteBuffer bytes) {
      return new Section(
          bytes.limit() >= BYTES_WORTH_A_THREAD, visitor -> KeyEntry.forEachIn(bytes, visitor));
    }
  }

  /** What the collected records do to others. */
  static final class Effects {
    private final BitSet displacedPeriods = new BitSet();
    private boolean displacesStoredRow;
    private boolean dependsOnOrder;

    void displaceRowOf(int period) {
      displacedPeriods.set(period);
    }

    void displaceStoredRow() {
      displacesStoredRow = true;
    }

    void dependOnOrder() {
      dependsOnOrder = true;
    }

    /** Returns true if the period with this index in the window may lose a row. */
    boolean displacesRowOf(int period) {
      return displacedPeriods.get(period);
    }

    boolean displacesStoredRow() {
      return displacesStoredRow;
    }

    /** Returns true if it matters that the stored keys came first. */
    boolean dependsOnOrder() {
      return dependsOnOrder;
    }
  }

  /**
   * What a comparison has found.
   *
   * @param duplicates the positions of the collected rows that are left out
   * @param notable how many of those are {@link Precedence#isNotable notable}
   */
  record Result(
      BitSet duplicates,
      long notable,
      Precedence.Repeats repeats,
      Precedence.Repeats storedRepeats,
      Effects effects) {}

  private KeyComparison(UniqueKey rule, CollectedKeys collected) {
    this.rule = rule;
    this.precedence = Precedence.of(rule);
    this.collected = collected;
  }

  /** Compares the keys, and writes the period's distinct ones as a {@link KeyFile}. */
  static Result of(
      UniqueKey rule,
      Optional<KeyFile> stored,
      CollectedKeys collected,
      List<Neighbor> window,
      DataOutputStream distinct)
      throws IOException {
    KeyComparison comparison = new KeyComparison(rule, collected);
    for (List<Integer> buckets :
        Lists.partition(IntStream.range(0, HashBuckets.COUNT).boxed().toList(), BUCKETS_AT_ONCE)) {
      Pause.checkInterrupted();
      for (Bucket bucket : comparison.compare(buckets, stored, window)) {
        KeyFile.writeSection(bucket.distinct, distinct);
        bucket.conclude();
      }
    }
    Precedence precedence = comparison.precedence;
    return new Result(
        comparison.duplicates,
        comparison.notable,
        precedence.repeats(),
        precedence.storedRepeats(),
        comparison.effects);
  }

  private List<Bucket> compare(
      List<Integer> numbers, Optional<KeyFile> stored, List<Neighbor> window) {
    List<Bucket> buckets = numbers.stream().map(Bucket::new).toList();
    forEach(
        buckets, stored.isPresent() ? stored.get() : NOTHING, collected.areMany(), Bucket::fill);
    for (int index = 0; index < window.size(); index++) {
      int period = index;
      Neighbor other = window.get(index);
      forEach(buckets, other.keys(), false, (one, keys) -> one.meet(keys, period, other.side()));
    }
    forEach(buckets, NOTHING, collected.areMany(), (one, none) -> one.judge());
    return buckets;
  }

  private static void forEach(
      List<Bucket> buckets, Source source, boolean isLong, BiConsumer<Bucket, Section> work) {
    List<Future<Void>> started = new ArrayList<>();
    for (Bucket bucket : buckets) {
      Section section = source.next(bucket.number);
      if (isLong || section.isLarge()) {
        started.add(CompletableFuture.runAsync(() -> work.accept(bucket, section), Workers.pool()));
      } else {
        work.accept(bucket, section);
      }
    }
    started.forEach(Workers::await);
  }

  /** The work on one bucket. All of it but {@link #conclude} may be done on another thread. */
  private final class Bucket {
    private final int number;
    private final KeyTable table = new KeyTable();
    private final List<KeyGroup> contested = new ArrayList<>();
    private final IntStream.Builder leftOut = IntStream.builder();
    private ByteBuffer distinct = ByteBuffer.allocate(0);
    private boolean mayLeaveOut;
    private boolean dependsOnOrder;
    private long notableHere;

    Bucket(int number) {
      this.number = number;
    }

    void fill(Section stored) {
      stored.entries().accept(entry -> table.addIfAbsent(entry, KeyGroup.STORED));
      collected.forEach(
          number,
          (entry, row) -> {
            KeyGroup group = table.addIfAbsent(entry, row);
            mayLeaveOut |= group != null || entry.isDelete();
            if (group != null && KeyCollector.counts(rule, group.key)) {
              byte[] value = entry.value();
              dependsOnOrder |=
                  group.stored != null && precedence.dependsOnOrder(group.stored, value);
              precedence.add(group, value, row);
            }
          });
    }

    void meet(Section other, int period, Precedence.Side side) {
      other
          .entries()
          .accept(
              entry -> {
                KeyGroup group = table.find(entry);
                if (group != null && KeyCollector.counts(rule, group.key)) {
                  mayLeaveOut = true;
                  precedence.meet(group, entry.value(), period, side);
                }
              });
    }

    void judge() {
      distinct = table.section();
      if (!mayLeaveOut) {
        return;
      }
      collected.forEach(
          number,
          (entry, row) -> {
            KeyGroup group = requireNonNull(table.find(entry));
            boolean isRow = row == group.row && precedence.stands(group);
            if (entry.isDelete() || (!isRow && KeyCollector.counts(rule, group.key))) {
              leftOut.add((int) row);
              notableHere += precedence.isNotable(group, entry.value()) ? 1 : 0;
            }
          });
      for (KeyGroup group : table.groups()) {
        if (group.hasRivals() || (group.stored != null && group.stored != group.value)) {
          contested.add(group);
        }
      }
    }

    void conclude() {
      leftOut.build().forEach(duplicates::set);
      notable += notableHere;
      contested.forEach(group -> precedence.conclude(group, effects));
      if (dependsOnOrder) {
        effects.dependOnOrder();
      }
    }
  }
}
