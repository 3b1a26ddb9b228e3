package restate.stage.redelivery;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The samples of several files together, in which another file's rows or subjects are looked up.
 */
final class SamplePool {
  /** Below this probability, the hashes that a file shares with others are no coincidence. */
  private static final double UNLIKELY = 0.001;

  private final long mask;
  private final Set<HashSample> members = Sets.newIdentityHashSet();
  private final Multiset<Long> counts = HashMultiset.create();
  private final long singles;
  private final double repeatedWithinFiles;
  private long limit = Long.MAX_VALUE;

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
    long repeated = 0;
    for (HashSample sample : samples) {
      Multiset<Long> own = countsOf(sample, sample.limit());
      repeated += own.size() - singles(own);
      counts.addAll(own);
      members.add(sample);
      limit = Math.min(limit, sample.limit());
    }
    this.singles = singles(counts);
    this.repeatedWithinFiles = (double) repeated / Math.max(counts.size(), 1);
  }

  /** Compares a file with the pool, or with the rest of the pool if the file is in it. */
  Overlap overlap(HashSample file) {
    boolean isMember = members.contains(file);
    double chance = chance(isMember ? countsOf(file, file.limit()) : HashMultiset.create());
    // Above the pool's limit a match still counts, but the lack of one shows nothing.
    Overlap all = overlap(file, file.limit(), isMember, chance);
    Overlap comparable = overlap(file, limit, isMember, chance);
    return comparable.matches() > 1 && comparable.share() > all.share() ? comparable : all;
  }

  private Overlap overlap(HashSample file, long below, boolean isMember, double chance) {
    Multiset<Long> own = countsOf(file, below);
    long matches = 0;
    for (Multiset.Entry<Long> hash : own.entrySet()) {
      int others = counts.count(hash.getElement()) - (isMember ? hash.getCount() : 0);
      matches += Math.min(hash.getCount(), others);
    }
    return new Overlap((double) matches / Math.max(own.size(), 1), matches, chance);
  }

  /**
   * Estimates how likely a new row is to be in the pool, without the hashes left out, as the share
   * of the pool's own rows that have a twin (Good-Turing). Twins that are only ever in different
   * files come from earlier redeliveries, and do not count.
   */
  private double chance(Multiset<Long> leftOut) {
    long size = (long) counts.size() - leftOut.size();
    long alone = singles;
    for (Multiset.Entry<Long> hash : leftOut.entrySet()) {
      int all = counts.count(hash.getElement());
      alone += (all - hash.getCount() == 1 ? 1 : 0) - (all == 1 ? 1 : 0);
    }
    return size == 0
        ? 0
        : Math.min(1 - (double) alone / size, repeatedWithinFiles * members.size());
  }

  private Multiset<Long> countsOf(HashSample sample, long below) {
    Multiset<Long> own = HashMultiset.create(sample.hashes().length);
    LongStream.of(sample.hashes())
        .filter(hash -> hash < below)
        .forEach(hash -> own.add(hash & mask));
    return own;
  }

  private static long singles(Multiset<Long> hashes) {
    return hashes.entrySet().stream().filter(hash -> hash.getCount() == 1).count();
  }
}
