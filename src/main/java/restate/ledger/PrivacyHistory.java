package restate.ledger;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;

/** Tells which masks and ignored fields a table has. */
public final class PrivacyHistory {
  private PrivacyHistory() {}

  /** Returns the last entry or, if there is none, the one that the table's versions imply. */
  public static Entry.Privacy of(Ledger ledger) {
    Optional<Entry.Privacy> last = ledger.settings().privacy();
    if (last.isPresent()) {
      return last.get();
    }
    PrivacyRules implied = implied(ledger);
    return new Entry.Privacy(null, implied, implied);
  }

  /** Returns true if the table has exactly these rules, and needs no entry to say so. */
  public static boolean isRecorded(Ledger ledger, PrivacyRules rules) {
    return (ledger.settings().privacy().isPresent() || rules.equals(PrivacyRules.NONE))
        && of(ledger).rules().equals(rules);
  }

  /** A rule stands while any period is read with it, unless the field has since got a column. */
  private static PrivacyRules implied(Ledger ledger) {
    List<ReadSpec> all = ledger.readSpecs().toList();
    Stream<Version> begun =
        ledger.unfinished().stream().flatMap(period -> ledger.period(period).unfinishedVersions());
    Stream<Version> current =
        all.stream().allMatch(spec -> spec.hiddenPaths().isEmpty())
            ? Stream.of()
            : ledger.summaries().stream()
                .flatMap(period -> ledger.period(period.processTime()).current().stream());
    PrivacyRules rules =
        Stream.concat(current, begun)
            .flatMap(version -> version.readSpecs().stream())
            .map(PrivacyRules::of)
            .reduce(PrivacyRules.NONE, PrivacyRules::plus);
    List<String> read =
        all.stream()
            .skip(Math.max(all.size() - 1, 0))
            .flatMap(last -> last.names().stream().map(last.mapping()::pathsOf))
            .flatMap(List::stream)
            .toList();
    return new PrivacyRules(
        rules.masked(), rules.ignored().stream().filter(path -> !read.contains(path)).toList());
  }
}
