package restate.ledger;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import restate.model.PeriodId;

/**
 * An intent as it is stored, in which a straggler's version may list only the files that it adds.
 * With all files in every version, a period's entries would grow with the square of its loads.
 *
 * @param continues for each period whose list is short, the entry whose version has the other files
 */
record ShortIntent(Entry.Intent intent, Map<String, Long> continues) {
  /** A shorter list is stored whole, so most ledgers never have a short one. */
  private static final int FEWEST_LEFT_OUT = 8;

  /** Every so many versions have a whole list, which bounds the entries that one depends on. */
  private static final int LONGEST_CHAIN = 100;

  static ShortIntent of(
      Entry.Intent intent, Function<PeriodId, PeriodHistory> periods, LongFunction<Entry> entries) {
    Map<String, Long> continues = new TreeMap<>();
    List<PeriodChange> changes = new ArrayList<>();
    for (PeriodChange change : intent.changes()) {
      List<Long> numbers = periods.apply(change.period()).entries();
      List<Version.SourceFile> files = change.version().files();
      if (files.size() > FEWEST_LEFT_OUT
          && numbers.size() >= 2
          && change.version().number() % LONGEST_CHAIN != 0) {
        // The period's last entry is a commit, unless a change was interrupted.
        long earlier = numbers.get(numbers.size() - 2);
        List<Version.SourceFile> kept = filesOf(entries.apply(earlier), change.period());
        List<Version.SourceFile> added =
            List.copyOf(Sets.difference(Set.copyOf(files), Set.copyOf(kept)));
        if (kept.size() >= FEWEST_LEFT_OUT && merge(kept, added).equals(files)) {
          continues.put(change.period().digits(), earlier);
          files = merge(List.of(), added);
        }
      }
      changes.add(change.withFiles(files));
    }
    return new ShortIntent(new Entry.Intent(intent.run(), intent.attempt(), changes), continues);
  }

  /** Returns the intent with every list whole. */
  Entry.Intent whole(LongFunction<Entry> entries) {
    List<PeriodChange> changes = new ArrayList<>();
    for (PeriodChange change : intent.changes()) {
      Long earlier = continues.get(change.period().digits());
      changes.add(
          earlier == null
              ? change
              : change.withFiles(
                  merge(
                      filesOf(entries.apply(earlier), change.period()), change.version().files())));
    }
    return new Entry.Intent(intent.run(), intent.attempt(), changes);
  }

  private static List<Version.SourceFile> filesOf(Entry entry, PeriodId period) {
    return entry instanceof Entry.Intent earlier
        ? earlier.changes().stream()
            .filter(change -> change.period().equals(period))
            .flatMap(change -> change.version().files().stream())
            .toList()
        : List.of();
  }

  private static List<Version.SourceFile> merge(
      List<Version.SourceFile> kept, List<Version.SourceFile> added) {
    return Stream.concat(kept.stream(), added.stream())
        .sorted(Comparator.comparing(Version.SourceFile::name))
        .toList();
  }
}
