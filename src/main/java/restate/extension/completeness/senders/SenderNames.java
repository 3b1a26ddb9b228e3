package restate.extension.completeness.senders;

import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Sorts files by sender. It reads all paths side by side, one word at a time, and parts them
 * wherever different words recur in the same periods. Any other word that varies is a time, an id
 * or a running number, and is passed over.
 */
final class SenderNames {
  private static final Pattern COUNTER =
      Pattern.compile("(?i)part|chunk|seq|batch|file|split|segment|hour|hr|minute|min");
  private static final Pattern JOINED_COUNTER =
      Pattern.compile("(?i)(" + COUNTER.pattern() + ")[0-9]+|0[0-9]{4,}");

  /** How many words may name hosts, for each that came often and went. */
  private static final int MOST_NAMES_EACH = 100;

  private static final String RARE = "";

  private final int periods;
  private final SortedMap<String, long[]> records = new TreeMap<>();

  /** The files that have the same word next, and their periods. */
  private record Branch(String word, List<PathCursor> files, BitSet periods) {
    /** Returns true if the word has come often, and mostly in one period after another. */
    boolean recurs() {
      if (word.equals(RARE) || files.size() < Attendance.FEWEST_PERIODS) {
        return false;
      }
      BitSet repeats = periods.get(1, periods.length());
      repeats.and(periods);
      return periods.cardinality() >= Attendance.FEWEST_PERIODS
          && 2 * repeats.cardinality() >= periods.cardinality();
    }

    /** Returns true if the word came for one stretch, within so many periods. */
    boolean cameAndWent(int count) {
      int first = periods.nextSetBit(0);
      return first > 0
          && periods.length() < count
          && periods.nextClearBit(first) == periods.length();
    }

    Label extend(Label label, boolean differs) {
      return label.with(files.get(0).separator(), word, differs);
    }
  }

  private SenderNames(int periods) {
    this.periods = periods;
  }

  /** Returns each sender's records by period. The files of no sender have the empty name. */
  static SortedMap<String, long[]> infer(List<Delivery> deliveries) {
    List<PathCursor> files = new ArrayList<>();
    for (int at = 0; at < deliveries.size(); at++) {
      int year = deliveries.get(at).period().start().getYear();
      for (Delivery.File file : deliveries.get(at).files()) {
        files.add(new PathCursor(file, at, year));
      }
    }
    SenderNames names = new SenderNames(deliveries.size());
    names.read(files, Label.EMPTY);
    return names.records;
  }

  /** Returns the same as {@link #infer}, for a function that gives each path's sender. */
  static SortedMap<String, long[]> given(List<Delivery> deliveries, UnaryOperator<String> sender) {
    SenderNames names = new SenderNames(deliveries.size());
    for (int at = 0; at < deliveries.size(); at++) {
      for (Delivery.File file : deliveries.get(at).files()) {
        names.recordsOf(sender.apply(file.path()))[at] += file.records();
      }
    }
    return names.records;
  }

  private void read(List<PathCursor> files, Label start) {
    Label label = start;
    for (List<PathCursor> rest = advance(files, label);
        !rest.isEmpty();
        rest = advance(rest, label)) {
      Collection<Branch> branches = branches(rest, Attendance.FEWEST_PERIODS);
      List<Branch> recurring = branches.stream().filter(Branch::recurs).toList();
      if (recurring.isEmpty() || isRunningNumber(recurring, branches, label)) {
        label = label.withoutWord();
      } else if (branches.size() == 1) {
        label = recurring.get(0).extend(label, false);
      } else {
        if (comeTogether(recurring, branches)) {
          rest = part(rest, branches, label);
        }
        label = label.withoutWord();
      }
    }
  }

  /**
   * Reads each sender's files on, and returns the others. Where hosts come and go, a word names one
   * from its first period, unless such words are so many that they must be ids.
   */
  private List<PathCursor> part(List<PathCursor> files, Collection<Branch> branches, Label label) {
    long passersBy =
        branches.stream().filter(branch -> branch.recurs() && branch.cameAndWent(periods)).count();
    boolean isElastic = passersBy >= Outages.FEWEST_PEERS;
    Collection<Branch> all = isElastic ? branches(files, 1) : branches;
    boolean areHosts = isElastic && all.size() <= MOST_NAMES_EACH * passersBy;
    List<PathCursor> rest = new ArrayList<>();
    for (Branch branch : all) {
      if (areHosts || branch.recurs()) {
        read(branch.files(), branch.extend(label, true));
      } else {
        rest.addAll(branch.files());
      }
    }
    return rest;
  }

  /** Counts the files whose paths end here, and returns the others. */
  private List<PathCursor> advance(List<PathCursor> files, Label label) {
    List<PathCursor> rest = new ArrayList<>(files.size());
    long[] own = null;
    for (PathCursor file : files) {
      if (file.advance()) {
        rest.add(file);
      } else {
        own = own == null ? recordsOf(label.name()) : own;
        own[file.period()] += file.records();
      }
    }
    return rest;
  }

  /** Words that are surely too rare to recur share one branch, which spares work on random ids. */
  private static Collection<Branch> branches(List<PathCursor> files, int fewest) {
    int[] slots = new int[files.size()];
    int[] counts = new int[files.size()];
    for (int at = 0; at < slots.length; at++) {
      slots[at] = Math.floorMod(files.get(at).wordHash(), counts.length);
      counts[slots[at]]++;
    }
    Map<String, Branch> byWord = new HashMap<>();
    Branch last = null;
    for (int at = 0; at < slots.length; at++) {
      PathCursor file = files.get(at);
      boolean isRare = counts[slots[at]] < fewest;
      if (last == null || !(isRare ? last.word().equals(RARE) : file.isAt(last.word()))) {
        last =
            byWord.computeIfAbsent(
                isRare ? RARE : file.word(),
                word -> new Branch(word, new ArrayList<>(), new BitSet()));
      }
      last.files().add(file);
      last.periods().set(file.period());
    }
    return byWord.values();
  }

  /** Returns false if the words only follow one another, as a version or a lone host's names do. */
  private boolean comeTogether(List<Branch> recurring, Collection<Branch> all) {
    int[] words = new int[periods];
    for (Branch branch : all) {
      BitSet own = branch.periods();
      for (int at = own.nextSetBit(0); at >= 0; at = own.nextSetBit(at + 1)) {
        words[at]++;
      }
    }
    return recurring.stream()
        .map(Branch::periods)
        .anyMatch(own -> 2 * own.stream().filter(at -> words[at] > 1).count() >= own.cardinality());
  }

  /**
   * Tells running numbers from those of hosts and partitions. Running numbers start at 0 or 1 and
   * leave none out, and the last one comes and goes. Where the history shows neither a hole nor
   * that, a number runs only if it stands alone at the end, unlike that of {@code web-01}.
   */
  private boolean isRunningNumber(List<Branch> words, Collection<Branch> all, Label label) {
    if (words.stream().allMatch(branch -> JOINED_COUNTER.matcher(branch.word()).matches())) {
      return true;
    }
    if (words.stream().anyMatch(branch -> Ints.tryParse(branch.word()) == null)) {
      return false;
    }
    if (COUNTER.matcher(label.lastWord()).matches()) {
      return true;
    }
    PathCursor sample = words.get(0).files().get(0);
    boolean isKeyOrPartition = "=+".indexOf(sample.separator()) >= 0;
    boolean standsAlone = label.lastWord().isEmpty() || sample.separator() == '/';
    return !isKeyOrPartition
        && countsWithoutHoles(words, all)
            .filter(counts -> changeOften(counts) || (standsAlone && sample.isAtLastWord()))
            .isPresent();
  }

  /** Returns how many numbers each period has, unless some period leaves one out. */
  private Optional<int[]> countsWithoutHoles(List<Branch> words, Collection<Branch> all) {
    TreeMap<Integer, BitSet> numbers = new TreeMap<>();
    words.forEach(branch -> numbers.put(Integer.valueOf(branch.word()), branch.periods()));
    // The next number may come too seldom to recur.
    Integer next = numbers.lastKey() + 1;
    all.stream()
        .filter(branch -> next.equals(Ints.tryParse(branch.word())))
        .forEach(branch -> numbers.put(next, branch.periods()));
    int first = Math.min(numbers.firstKey(), 1);
    int[] counts = new int[periods];
    for (Map.Entry<Integer, BitSet> number : numbers.entrySet()) {
      for (int at : number.getValue().stream().toArray()) {
        if (first + counts[at]++ != number.getKey()) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(Arrays.stream(counts).filter(count -> count > 0).toArray());
  }

  private static boolean changeOften(int[] counts) {
    long changes =
        IntStream.range(1, counts.length).filter(at -> counts[at] != counts[at - 1]).count();
    return changes > Math.max(3, counts.length / 10);
  }

  private long[] recordsOf(String name) {
    return records.computeIfAbsent(name, any -> new long[periods]);
  }
}
