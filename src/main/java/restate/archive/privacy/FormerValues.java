package restate.archive.privacy;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.FormerVersions;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.rows.mask.Concealer;

/**
 * The clear values that the table has had, and that the history of a rollup or a copy may keep.
 *
 * @param columns the columns that may have had them
 * @param periods the periods of which some version may have had them
 * @param rows the rules that they break, as those apply to the table's rows
 */
public record FormerValues(Set<String> columns, Set<PeriodId> periods, Concealer rows) {
  private static final Pattern MASK = Pattern.compile(MaskKey.MASK);

  /** Returns empty if only rejects have had clear values. */
  public static Optional<FormerValues> of(FormerVersions versions) {
    return Optional.of(versions)
        .filter(any -> !versions.periods().isEmpty())
        .map(
            any ->
                new FormerValues(
                    versions.columns(), versions.periods(), new Concealer(versions.rules())));
  }

  /**
   * Returns empty if there were none, or they have been purged since. It reads the whole ledger.
   */
  public static Optional<FormerVersions> findVersions(Ledger ledger, TableSettings settings) {
    TablePrivacy unpurged =
        new TablePrivacy(TablePrivacy.standing(ledger, settings).unpurged(), ledger, settings);
    if (unpurged.isEmpty()) {
      return Optional.empty();
    }
    List<String> any =
        unpurged.ofRows().rules().hiddenPaths().stream()
            .map(path -> path.replaceFirst("\\..*", ""))
            .toList();
    Set<String> columns = new TreeSet<>();
    Set<PeriodId> periods = new TreeSet<>();
    Set<PeriodId> ofRejects = new TreeSet<>();
    for (PeriodId period : ledger.periods(Optional.empty())) {
      for (PeriodHistory.Committed made : ledger.period(period).versions()) {
        Version version = made.version();
        List<String> shown = version.canBeRebuilt() ? unpurged.shownColumns(version) : any;
        if (version.rows() > 0 && !shown.isEmpty()) {
          columns.addAll(shown);
          periods.add(period);
        }
        if (version.rejected() > 0 && unpurged.showsInRejects(version)) {
          ofRejects.add(period);
        }
      }
    }
    return periods.isEmpty() && ofRejects.isEmpty()
        ? Optional.empty()
        : Optional.of(new FormerVersions(periods, columns, unpurged.ofRows().rules(), ofRejects));
  }

  /**
   * Returns true if the text has a clear value of the column.
   *
   * @param whole whether the text is one value as it is, rather than something made from values
   */
  public boolean isClear(String column, String text, boolean whole) {
    if (!rows.rules().masked().containsKey(column)) {
      return rows.hasIgnoredField(column, text);
    }
    return whole
        ? !MASK.matcher(text.stripTrailing()).matches()
        : MASK.matcher(text).replaceAll("").codePoints().anyMatch(Character::isLetterOrDigit);
  }
}
