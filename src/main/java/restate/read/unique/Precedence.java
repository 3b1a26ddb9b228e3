package restate.read.unique;

import restate.model.UniqueKey;

/**
 * Decides which of a key's records is the row, and sums up what that means for one period. Only
 * {@link #conclude} changes its state, so any thread may call the other methods.
 */
sealed interface Precedence permits KeepFirst, KeepLast {
  /** Where another period lies. */
  enum Side {
    EARLIER,
    LATER,
    /** A later period that is to get its new version in the same batch. */
    FORESEEN
  }

  /**
   * Checksums of the keys for which other periods have a better record.
   *
   * @param values a checksum of those records' values, where the period's counts depend on them
   */
  record Repeats(String keys, long values) {}

  static Precedence of(UniqueKey rule) {
    return rule.keepsLast() ? new KeepLast() : new KeepFirst();
  }

  /** Takes a further record of the period, which follows those that the group has. */
  void add(KeyGroup group, byte[] value, long row);

  /** Takes a record of the period with this index in the window. The periods come in order. */
  void meet(KeyGroup group, byte[] value, int period, Side side);

  /** Returns true if the period's best record of the key is a row. */
  boolean stands(KeyGroup group);

  /** Returns true if a record that is left out is one that the report counts apart. */
  boolean isNotable(KeyGroup group, byte[] value);

  /** Returns true if it matters that the stored records came before this one. */
  boolean dependsOnOrder(byte[] stored, byte[] value);

  /** Takes each group that has a rival or a changed value, in the order of the key file. */
  void conclude(KeyGroup group, KeyComparison.Effects effects);

  /** Returns the checksums of all the period's keys, and then no more groups can be concluded. */
  Repeats repeats();

  /** Returns the checksums that the stored keys alone would give. */
  Repeats storedRepeats();
}
