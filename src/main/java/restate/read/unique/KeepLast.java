package restate.read.unique;

import com.google.common.hash.Hashing;
import org.jspecify.annotations.Nullable;
import restate.read.unique.KeyGroup.Rival;

/** The record with the greatest {@link Rank}, and then the latest, is the row. */
final class KeepLast implements Precedence {
  // These are sums, so the order in which a period's files came makes no difference.
  private long superseded;
  private long supersededStored;

  @Override
  public void add(KeyGroup group, byte[] value, long row) {
    if (Rank.compare(value, group.value) >= 0) {
      group.row = row;
    }
    group.value = Rank.merge(group.value, value);
  }

  @Override
  public void meet(KeyGroup group, byte[] value, int period, Side side) {
    if (side == Side.EARLIER) {
      group.earlier = better(group.earlier, period, value);
      return;
    }
    group.after = group.after == null ? value : Rank.merge(group.after, value);
    if (side == Side.LATER) {
      group.later = better(group.later, period, value);
    }
  }

  @Override
  public boolean stands(KeyGroup group) {
    return stands(group, group.value);
  }

  @Override
  public boolean isNotable(KeyGroup group, byte[] value) {
    return Rank.isDeleted(value);
  }

  @Override
  public boolean dependsOnOrder(byte[] stored, byte[] value) {
    return Rank.compare(stored, value) == 0 || Rank.clears(stored) || Rank.clears(value);
  }

  /**
   * The periods on one side are all in one another's window, so only the best record of each side
   * can still be a row.
   */
  @Override
  public void conclude(KeyGroup group, KeyComparison.Effects effects) {
    superseded += checksumIfSuperseded(group, group.value);
    if (group.stored != null) {
      supersededStored += checksumIfSuperseded(group, group.stored);
      if (stands(group, group.stored) && (group.row != KeyGroup.STORED || !stands(group))) {
        effects.displaceStoredRow();
      }
    }
    if (group.stored != group.value) {
      if (group.earlier != null && Rank.supersedes(group.value, group.earlier.value())) {
        outrank(group.earlier, effects);
      }
      if (group.later != null && Rank.compare(group.value, group.later.value()) > 0) {
        outrank(group.later, effects);
      }
    }
  }

  @Override
  public Repeats repeats() {
    return new Repeats(Long.toHexString(superseded), 0);
  }

  @Override
  public Repeats storedRepeats() {
    return new Repeats(Long.toHexString(supersededStored), 0);
  }

  private static Rival better(@Nullable Rival best, int period, byte[] value) {
    return best == null || Rank.compare(value, best.value()) >= 0 ? new Rival(period, value) : best;
  }

  private static boolean stands(KeyGroup group, byte[] rank) {
    return !Rank.isDeleted(rank)
        && (group.earlier == null || Rank.compare(rank, group.earlier.value()) >= 0)
        && (group.after == null || !Rank.supersedes(group.after, rank));
  }

  private static long checksumIfSuperseded(KeyGroup group, byte[] rank) {
    return Rank.isDeleted(rank) || stands(group, rank)
        ? 0
        : Hashing.farmHashFingerprint64().hashBytes(group.key).asLong();
  }

  private static void outrank(Rival rival, KeyComparison.Effects effects) {
    if (!Rank.isDeleted(rival.value())) {
      effects.displaceRowOf(rival.period());
    }
  }
}
