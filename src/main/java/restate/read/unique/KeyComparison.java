package restate.read.unique;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import restate.error.Pause;
import restate.model.UniqueKey;
import restate.storage.HashBuckets;
import restate.storage.Workers;

/**
 * Compares one period's keys with each other and with those of earlier periods. Only a few buckets
 * are in memory at a time. The period's stored keys, if it has any, come before its collected ones.
 */
final class KeyComparison {
  private static final int BUCKETS_AT_ONCE = 4;

  /** Below this, handing a bucket to another thread takes longer than the work. */
  private static final int BYTES_WORTH_A_THREAD = 16 * 1024;

  private final UniqueKey rule;
  private final BitSet duplicates = new BitSet();
  private final Hasher repeated = Hashing.sha256().newHasher();
  private final Hasher repeatedStored = Hashing.sha256().newHasher();
  private boolean dependsOnOrder;

  /**
   * What a comparison has found.
   *
   * @param duplicates the positions of the duplicates among the collected rows
   * @param repeatedKeys a checksum of the keys that earlier periods also have
   * @param repeatedStoredKeys the same for the stored keys alone
   * @param dependsOnOrder whether it matters that the stored keys came first
   */
  record Result(
      BitSet duplicates, String repeatedKeys, String repeatedStoredKeys, boolean dependsOnOrder) {}

  private KeyComparison(UniqueKey rule) {
    this.rule = rule;
  }

  /** Compares the keys, and writes the period's distinct ones as a {@link KeyFile}. */
  static Result of(
      UniqueKey rule,
      Optional<KeyFile> stored,
      HashBuckets collected,
      List<KeyFile> earlier,
      DataOutputStream distinct)
      throws IOException {
    KeyComparison comparison = new KeyComparison(rule);
    for (List<Integer> buckets :
        Lists.partition(IntStream.range(0, HashBuckets.COUNT).boxed().toList(), BUCKETS_AT_ONCE)) {
      Pause.checkInterrupted();
      List<KeyTable> tables = comparison.tablesOf(buckets, stored, collected);
      earlier.forEach(file -> markRepeated(tables, file));
      for (KeyTable table : tables) {
        KeyFile.writeSection(table.section(), distinct);
        comparison.noteRepeated(table);
      }
    }
    return comparison.result();
  }

  /** Returns the {@link Result#repeatedKeys} of stored keys, without reading the period's files. */
  static String repeatedKeysOf(UniqueKey rule, KeyFile own, List<KeyFile> earlier)
      throws IOException {
    DataOutputStream nowhere = new DataOutputStream(OutputStream.nullOutputStream());
    try (HashBuckets none = new HashBuckets()) {
      return of(rule, Optional.of(own), none, earlier, nowhere).repeatedKeys();
    }
  }

  private List<KeyTable> tablesOf(
      List<Integer> buckets, Optional<KeyFile> stored, HashBuckets collected) {
    List<Supplier<KeyTable>> work = new ArrayList<>();
    boolean sideBySide = collected.hasSpilled();
    for (int bucket : buckets) {
      ByteBuffer section = stored.map(KeyFile::nextSection).orElseGet(() -> ByteBuffer.allocate(0));
      sideBySide |= section.limit() >= BYTES_WORTH_A_THREAD;
      work.add(() -> fill(KeyTable.of(section), collected, bucket));
    }
    return sideBySide
        ? Workers.map(work, Supplier::get)
        : work.stream().map(Supplier::get).toList();
  }

  @CanIgnoreReturnValue
  private KeyTable fill(KeyTable table, HashBuckets collected, int bucket) {
    collected.forEach(
        bucket,
        (bytes, offset, length, row) -> {
          if (!table.add(bytes, offset, length, row)
              && KeyCollector.counts(rule, bytes, offset, length)) {
            noteDuplicate(row, table.isStored(bytes, offset, length));
          }
        });
    return table;
  }

  private synchronized void noteDuplicate(long row, boolean byOrder) {
    duplicates.set((int) row);
    dependsOnOrder |= byOrder;
  }

  /** The checksum has a bucket's keys in the order of their first rows. */
  private void noteRepeated(KeyTable table) {
    AtomicBoolean followsStoredKey = new AtomicBoolean();
    table.forEachRepeated(
        (bytes, offset, length, row) -> {
          if (!KeyCollector.counts(rule, bytes, offset, length)) {
            return;
          }
          repeated.putInt(length).putBytes(bytes, offset, length);
          if (row == KeyTable.STORED) {
            repeatedStored.putInt(length).putBytes(bytes, offset, length);
            followsStoredKey.set(true);
          } else {
            noteDuplicate(row, followsStoredKey.get());
          }
        });
  }

  private synchronized Result result() {
    return new Result(
        duplicates, repeated.hash().toString(), repeatedStored.hash().toString(), dependsOnOrder);
  }

  private static void markRepeated(List<KeyTable> tables, KeyFile earlier) {
    List<Future<KeyTable>> started = new ArrayList<>();
    for (KeyTable table : tables) {
      ByteBuffer section = earlier.nextSection();
      if (section.limit() < BYTES_WORTH_A_THREAD) {
        table.markRepeated(section);
      } else {
        started.add(Workers.start(() -> table.markRepeated(section)));
      }
    }
    started.forEach(Workers::await);
  }
}
