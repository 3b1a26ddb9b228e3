package restate.read.redelivery;

import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.Collection;
import java.util.Set;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;

/**
 * The samples of several files together, in which another file's rows or subjects are looked up.
 */
final class SamplePool {
  /** Below this probability, the hashes that a file shares with others are no coincidence. */
  private static final double UNLIKELY = 0.001;

  private final long mask;
  private final Set<HashSample> members = Sets.newIdentityHashSet();

  /** The masked hashes of all members, in order. */
  private final long[] hashes;

  private final long singles;
  private final double repeatedWithinFiles;
  private final long limit;

  /**
   * What one file shares with the others.
   *
   * @param share the part of its rows that they have
   * @param matches how many of its sampled rows they have
   * @param chance the part that they would have of an unrelated file
   */
  record Overlap(double share, long matches, double chance) {

    boolean isMost() {
      return share > 0.5;
    }

    /** Returns true if they have most of the rows that chance does not explain. */
    boolean isMostBeyondChance() {
      return share > (1 + chance) / 2 && Math.pow(chance, (double) matches) < UNLIKELY;
    }
  }

  /** The mask is {@link HashSample#WHOLE_ROW} or {@link HashSample#SUBJECT}. */
  SamplePool(Collection<HashSample> samples, long mask) {
    this.mask = mask;
    long[][] each =
        samples.stream().map(sample -> masked(sample, sample.limit())).toArray(long[][]::new);
    this.hashes = Longs.concat(each);
    Arrays.sort(hashes);
    members.addAll(samples);
    this.limit = samples.stream().mapToLong(HashSample::limit).min().orElse(Long.MAX_VALUE);
    this.singles = singles(hashes);
    long repeated = hashes.length - Stream.of(each).mapToLong(SamplePool::singles).sum();
    this.repeatedWithinFiles = (double) repeated / Math.max(hashes.length, 1);
  }

  /** Compares a file with the pool, or with the rest of the pool if the file is in it. */
  Overlap overlap(HashSample file) {
    boolean isMember = members.contains(file);
    if (isMember && singles == hashes.length) {
      return new Overlap(0, 0, 0);
    }
    double chance = chance(isMember ? masked(file, file.limit()) : new long[0]);
    // Above the pool's limit a match still counts, but the lack of one shows nothing.
    Overlap all = overlap(file, file.limit(), isMember, chance);
    Overlap comparable = overlap(file, limit, isMember, chance);
    return comparable.matches() > 1 && comparable.share() > all.share() ? comparable : all;
  }

  private Overlap overlap(HashSample file, long below, boolean isMember, double chance) {
    long[] own = masked(file, below);
    long matches = sum(own, (mine, all) -> Math.min(mine, isMember ? all - mine : all));
    return new Overlap((double) matches / Math.max(own.length, 1), matches, chance);
  }

  /**
   * Estimates how likely a new row is to be in the pool, without the hashes left out, as the share
   * of the pool's own rows that have a twin (Good-Turing). Twins that are only ever in different
   * files come from earlier redeliveries, and do not count.
   */
  private double chance(long[] leftOut) {
    long size = (long) hashes.length - leftOut.length;
    long alone =
        singles + sum(leftOut, (mine, all) -> (all - mine == 1 ? 1 : 0) - (all == 1 ? 1 : 0));
    return size == 0
        ? 0
        : Math.min(1 - (double) alone / size, repeatedWithinFiles * members.size());
  }

  private long[] masked(HashSample sample, long below) {
    long[] own = Arrays.copyOf(sample.hashes(), firstAtLeast(sample.hashes(), below));
    Arrays.setAll(own, at -> own[at] & mask);
    return own;
  }

  private static long singles(long[] sorted) {
    long singles = 0;
    for (int at = 0, end; at < sorted.length; at = end) {
      end = endOfRun(sorted, at);
      singles += end - at == 1 ? 1 : 0;
    }
    return singles;
  }

  /** Sums a term over a file's distinct hashes, of their counts in the file and in the pool. */
  private long sum(long[] own, IntBinaryOperator term) {
    long sum = 0;
    for (int at = 0, end; at < own.length; at = end) {
      end = endOfRun(own, at);
      sum +=
          term.applyAsInt(
              end - at, firstAtLeast(hashes, own[at] + 1) - firstAtLeast(hashes, own[at]));
    }
    return sum;
  }

  private static int endOfRun(long[] sorted, int start) {
    int end = start + 1;
    while (end < sorted.length && sorted[end] == sorted[start]) {
      end++;
    }
    return end;
  }

  private static int firstAtLeast(long[] sorted, long hash) {
    int low = 0;
    for (int high = sorted.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < hash) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
