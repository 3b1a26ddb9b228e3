package restate.read.unique;

import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import restate.storage.HashBuckets;

/** The entries of some files' rows, sorted into buckets by key. */
final class CollectedKeys implements KeyCollector.Keys, KeyComparison.Source, AutoCloseable {
  /** With fewer, handing a bucket to another thread takes longer than the work. */
  private static final int MANY = 300_000;

  private final HashBuckets buckets = new HashBuckets();
  private final KeyEntry added = new KeyEntry();
  private long count;

  static CollectedKeys of(Consumer<KeyCollector.Keys> collecting) {
    CollectedKeys keys = new CollectedKeys();
    try {
      collecting.accept(keys);
      return keys;
    } catch (RuntimeException e) {
      keys.close();
      throw e;
    }
  }

  @Override
  public void add(byte[] entry, int length, long row) {
    buckets.add(added.at(entry, 0).hash(), entry, length, row);
    count++;
  }

  /** Frees the heap, for keys that must wait for their turn. */
  CollectedKeys spilled() {
    buckets.spillAll();
    return this;
  }

  @Override
  public KeyComparison.Section next(int bucket) {
    return new KeyComparison.Section(
        areMany(), visitor -> forEach(bucket, (entry, row) -> visitor.accept(entry)));
  }

  /** Visits a bucket's entries in the order of their rows. Any thread may call it. */
  void forEach(int bucket, ObjLongConsumer<KeyEntry> visitor) {
    KeyEntry entry = new KeyEntry();
    buckets.forEach(
        bucket, (bytes, offset, length, row) -> visitor.accept(entry.at(bytes, offset), row));
  }

  boolean areMany() {
    return count >= MANY;
  }

  @Override
  public void close() {
    buckets.close();
  }
}
