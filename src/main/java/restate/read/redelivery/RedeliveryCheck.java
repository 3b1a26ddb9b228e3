package restate.read.redelivery;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Collections2;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Finds new files that repeat the rows of their period, or that stand in for a file that is gone.
 */
final class RedeliveryCheck {
  /** A few loaded rows that come again inside a large new file are only a sender's retries. */
  private static final int FEWEST_REPEATED = 10;

  private static final int HASHES_THAT_IDENTIFY = 32;
  private static final double NEARLY_ALL = 0.99;

  private final Map<String, FileSample> samples;
  private final Map<String, FileSample> added;
  private final Map<String, FileSample> gone;
  private final boolean moved;

  /** A new file, and the reason to think that it is not a straggler. */
  record Finding(String file, String reason, Collection<String> others) {}

  /**
   * Takes the samples of all of a period's files.
   *
   * @param gone the loaded files that landing no longer has
   * @param moved whether restate itself takes loaded files out of landing
   */
  RedeliveryCheck(
      Map<String, FileSample> samples, Set<String> added, Set<String> gone, boolean moved) {
    this.samples = samples;
    this.added = new TreeMap<>(Maps.filterKeys(samples, added::contains));
    this.gone = new TreeMap<>(Maps.filterKeys(samples, gone::contains));
    this.moved = moved;
  }

  Optional<Finding> find() {
    SamplePool period = pool(samples, FileSample::byTime, HashSample.WHOLE_ROW);
    Multiset<List<Long>> identities =
        HashMultiset.create(Collections2.transform(samples.values(), RedeliveryCheck::identity));
    Map<String, FileSample> novel = new TreeMap<>();
    for (Map.Entry<String, FileSample> file : added.entrySet()) {
      FileSample sample = file.getValue();
      boolean repeats =
          period.overlap(sample.byTime()).isMostBeyondChance()
              || (sample.byTime().hashes().length > 0 && identities.count(identity(sample)) > 1);
      if (!repeats) {
        novel.put(file.getKey(), sample);
      } else if (!sample.isKeyed()) {
        List<String> others = sharingRows(file.getKey(), samples);
        return Optional.of(new Finding(file.getKey(), "has mostly rows that are also in", others));
      }
    }
    String sameTimes = "has mostly the event times of";
    String sameKeys = "has other values for most of the keys of";
    return swallowed()
        .or(() -> replacing(novel, FileSample::byTime, FileSample::hasFractions, sameTimes))
        .or(() -> replacing(novel, FileSample::byKey, any -> true, sameKeys));
  }

  /** Finds a loaded file whose rows come again as the lesser part of the new ones. */
  private Optional<Finding> swallowed() {
    if (added.size() == samples.size()) {
      return Optional.empty();
    }
    SamplePool arrivals = pool(added, FileSample::byTime, HashSample.WHOLE_ROW);
    for (Map.Entry<String, FileSample> file : samples.entrySet()) {
      String name = file.getKey();
      if (!added.containsKey(name) && !file.getValue().isKeyed()) {
        SamplePool.Overlap overlap = arrivals.overlap(file.getValue().byTime());
        if (overlap.isMostBeyondChance() && overlap.matches() >= FEWEST_REPEATED) {
          String arrival = sharingRows(name, added).get(0);
          return Optional.of(new Finding(arrival, "has most of the rows of", List.of(name)));
        }
      }
    }
    return Optional.empty();
  }

  /** Finds a new file that has the subjects of the files that are gone, with other values. */
  private Optional<Finding> replacing(
      Map<String, FileSample> novel,
      Function<FileSample, HashSample> subject,
      Predicate<FileSample> telling,
      String reason) {
    if (gone.isEmpty()) {
      return Optional.empty();
    }
    SamplePool removed = pool(gone, subject, HashSample.SUBJECT);
    SamplePool arrivals = pool(novel, subject, HashSample.SUBJECT);
    Map<String, Double> covered =
        Maps.transformValues(gone, file -> arrivals.overlap(subject.apply(file)).share());
    Map.Entry<String, Double> likeliest =
        Collections.max(new TreeMap<>(covered).entrySet(), Map.Entry.comparingByValue());
    for (Map.Entry<String, FileSample> file : novel.entrySet()) {
      SamplePool.Overlap overlap = removed.overlap(subject.apply(file.getValue()));
      if (replaces(overlap, likeliest.getValue(), telling.test(file.getValue()))) {
        return Optional.of(new Finding(file.getKey(), reason, List.of(likeliest.getKey())));
      }
    }
    return Optional.empty();
  }

  /**
   * A busy feed has every second in every file. There a replacement shows by being as large as what
   * it replaces. It takes more to show if restate itself has taken the old file away. Whole seconds
   * are then not telling, since senders that report by the clock all have the same ones.
   */
  private boolean replaces(SamplePool.Overlap overlap, double covered, boolean telling) {
    if (!moved) {
      return overlap.isMostBeyondChance() || (overlap.isMost() && covered > 0.5);
    }
    return telling
        && overlap.matches() > 1
        && covered > 0.5
        && (overlap.isMostBeyondChance() || Math.min(overlap.share(), covered) > NEARLY_ALL);
  }

  private List<String> sharingRows(String name, Map<String, FileSample> among) {
    SamplePool own =
        new SamplePool(List.of(requireNonNull(samples.get(name)).byTime()), HashSample.WHOLE_ROW);
    return among.entrySet().stream()
        .filter(other -> own.overlap(other.getValue().byTime()).matches() > 0)
        .map(Map.Entry::getKey)
        .filter(other -> !other.equals(name))
        .toList();
  }

  /** Returns what two files with the very same rows have in common, however often rows repeat. */
  private static List<Long> identity(FileSample sample) {
    return LongStream.concat(
            LongStream.of(sample.byTime().rows()),
            LongStream.of(sample.byTime().hashes()).limit(HASHES_THAT_IDENTIFY))
        .boxed()
        .toList();
  }

  private static SamplePool pool(
      Map<String, FileSample> files, Function<FileSample, HashSample> which, long mask) {
    return new SamplePool(files.values().stream().map(which).toList(), mask);
  }
}
