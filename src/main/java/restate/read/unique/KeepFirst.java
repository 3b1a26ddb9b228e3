package restate.read.unique;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.Arrays;
import restate.storage.HashBuckets;

/** The first record of a key is the row. A record's value is the hash of its row. */
final class KeepFirst implements Precedence {
  private final Checksums all = new Checksums();
  private final Checksums stored = new Checksums();
  private int lastStoredBucket = -1;

  /** The checksum of the keys has a bucket's in the order of their first rows. */
  private static final class Checksums {
    private final Hasher keys = Hashing.sha256().newHasher();
    private long values;

    void add(byte[] key, byte[] value) {
      keys.putInt(key.length).putBytes(key);
      values += HashBuckets.hash(value, 0, value.length);
    }

    Repeats finish() {
      return new Repeats(keys.hash().toString(), values);
    }
  }

  @Override
  public void add(KeyGroup group, byte[] value, long row) {}

  @Override
  public void meet(KeyGroup group, byte[] value, int period, Side side) {
    if (group.earlier == null) {
      group.earlier = new KeyGroup.Rival(period, value);
    }
  }

  @Override
  public boolean stands(KeyGroup group) {
    return group.earlier == null;
  }

  /** A duplicate is notable if its values differ. An old key file cannot tell. */
  @Override
  public boolean isNotable(KeyGroup group, byte[] value) {
    byte[] first = group.earlier == null ? group.value : group.earlier.value();
    return first.length > 0 && !Arrays.equals(first, value);
  }

  @Override
  public boolean dependsOnOrder(byte[] storedValue, byte[] value) {
    return true;
  }

  @Override
  public void conclude(KeyGroup group, KeyComparison.Effects effects) {
    if (group.earlier == null) {
      return;
    }
    all.add(group.key, group.earlier.value());
    int bucket = HashBuckets.bucketOf(HashBuckets.hash(group.key, 0, group.key.length));
    if (group.stored != null) {
      stored.add(group.key, group.earlier.value());
      lastStoredBucket = bucket;
    } else if (bucket == lastStoredBucket) {
      effects.dependOnOrder();
    }
  }

  @Override
  public Repeats repeats() {
    return all.finish();
  }

  @Override
  public Repeats storedRepeats() {
    return stored.finish();
  }
}
