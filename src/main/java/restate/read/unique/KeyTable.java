package restate.read.unique;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The distinct keys of one bucket. A hash only finds candidates, and the bytes decide. */
final class KeyTable {
  private final IntUnaryOperator spread;
  private final List<KeyGroup> groups = new ArrayList<>();

  /** Each slot has a key's hash in its high half, and its index plus one in its low half. */
  private long[] slots = new long[16];

  KeyTable() {
    this(IntUnaryOperator.identity());
  }

  /** A test passes a function that makes hashes collide. */
  KeyTable(IntUnaryOperator spread) {
    this.spread = spread;
  }

  /** Returns the group that the entry's key has already, or else starts one and returns null. */
  @CanIgnoreReturnValue
  @Nullable KeyGroup addIfAbsent(KeyEntry entry, long row) {
    int hash = spread.applyAsInt((int) entry.hash());
    int slot = slotOf(hash, entry);
    if (slots[slot] != 0) {
      return groupIn(slot);
    }
    groups.add(new KeyGroup(entry.key(), entry.value(), row));
    slots[slot] = (long) hash << Integer.SIZE | groups.size();
    if (2 * groups.size() == slots.length) {
      grow();
    }
    return null;
  }

  @Nullable KeyGroup find(KeyEntry entry) {
    int slot = slotOf(spread.applyAsInt((int) entry.hash()), entry);
    return slots[slot] == 0 ? null : groupIn(slot);
  }

  /** Returns the groups in the order in which they were added. */
  List<KeyGroup> groups() {
    return groups;
  }

  /** Returns an entry for each group, with its best value. */
  ByteBuffer section() {
    int size = 0;
    for (KeyGroup group : groups) {
      size += KeyEntry.size(group.key.length, group.value.length);
    }
    ByteBuffer section = ByteBuffer.allocate(size);
    for (KeyGroup group : groups) {
      KeyEntry.put(section, group.key, group.key.length, group.value, group.value.length);
    }
    return section.flip();
  }

  private KeyGroup groupIn(int slot) {
    return groups.get((int) slots[slot] - 1);
  }

  /** Returns the slot that has the key, or else the free slot that it would take. */
  private int slotOf(int hash, KeyEntry entry) {
    for (int slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      if (slots[slot] == 0
          || ((int) (slots[slot] >>> Integer.SIZE) == hash && entry.hasKey(groupIn(slot).key))) {
        return slot;
      }
    }
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long entry : old) {
      int slot = (int) (entry >>> Integer.SIZE) & (slots.length - 1);
      while (entry != 0 && slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] |= entry;
    }
  }
}
