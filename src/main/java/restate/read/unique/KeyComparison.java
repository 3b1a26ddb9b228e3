package restate.read.unique;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import restate.error.Pause;
import restate.model.UniqueKey;
import restate.storage.HashBuckets;
import restate.storage.Workers;

/**
 * The result of comparing one period's keys with each other and with those of earlier periods. Only
 * a few buckets are in memory at a time.
 *
 * @param duplicates the positions of the duplicates among the period's rows
 * @param repeatedKeys a checksum of the keys that earlier periods also have
 */
record KeyComparison(BitSet duplicates, String repeatedKeys) {
  private static final int BUCKETS_AT_ONCE = 4;

  /** Below this, handing a bucket to another thread takes longer than the work. */
  private static final int BYTES_WORTH_A_THREAD = 16 * 1024;

  /** Compares collected keys, and writes the distinct ones as a {@link KeyFile}. */
  static KeyComparison ofRows(
      UniqueKey rule, HashBuckets own, List<KeyFile> earlier, DataOutputStream distinct)
      throws IOException {
    BitSet duplicates = new BitSet();
    IntFunction<KeyTable> tables =
        bucket -> {
          KeyTable table = new KeyTable();
          own.forEach(
              bucket,
              (bytes, offset, length, row) -> {
                if (!table.add(bytes, offset, length, row)
                    && KeyCollector.counts(rule, bytes, offset, length)) {
                  synchronized (duplicates) {
                    duplicates.set((int) row);
                  }
                }
              });
          return table;
        };
    return compare(rule, tables, own.hasSpilled(), earlier, distinct, duplicates);
  }

  /** Returns the {@link #repeatedKeys} of stored keys, without reading the period's files. */
  static String repeatedKeysOf(UniqueKey rule, KeyFile own, List<KeyFile> earlier)
      throws IOException {
    DataOutputStream nowhere = new DataOutputStream(OutputStream.nullOutputStream());
    return compare(
            rule, bucket -> KeyTable.of(own.nextSection()), false, earlier, nowhere, new BitSet())
        .repeatedKeys();
  }

  /** The tables of the period's own buckets are made in order, unless they may be side by side. */
  private static KeyComparison compare(
      UniqueKey rule,
      IntFunction<KeyTable> own,
      boolean sideBySide,
      List<KeyFile> earlier,
      DataOutputStream distinct,
      BitSet duplicates)
      throws IOException {
    Hasher repeated = Hashing.sha256().newHasher();
    for (List<Integer> buckets :
        Lists.partition(IntStream.range(0, HashBuckets.COUNT).boxed().toList(), BUCKETS_AT_ONCE)) {
      Pause.checkInterrupted();
      List<KeyTable> tables =
          sideBySide ? Workers.map(buckets, own::apply) : buckets.stream().map(own::apply).toList();
      earlier.forEach(file -> markRepeated(tables, file));
      for (KeyTable table : tables) {
        KeyFile.writeSection(table.section(), distinct);
        table.forEachRepeated(
            (bytes, offset, length, row) -> {
              if (KeyCollector.counts(rule, bytes, offset, length)) {
                repeated.putInt(length).putBytes(bytes, offset, length);
                duplicates.set((int) row);
              }
            });
      }
    }
    return new KeyComparison(duplicates, repeated.hash().toString());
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
