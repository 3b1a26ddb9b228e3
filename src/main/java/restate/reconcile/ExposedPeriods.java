package restate.reconcile;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import restate.archive.privacy.TablePrivacy;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;
import restate.rows.mask.Concealer;
import restate.table.EventTable;

/**
 * Finds the periods whose rows or rejects have clear values of masked or ignored fields. The ledger
 * tells for most. Hive is asked about rows that no file gave, and about fields inside a column.
 */
public record ExposedPeriods(TablePrivacy privacy, Ledger ledger, EventTable table) {
  private static final int PERIODS_PER_QUERY = 500;

  public SortedSet<PeriodId> find(Optional<PeriodRange> range) {
    SortedSet<PeriodId> exposed = new TreeSet<>();
    if (privacy.isEmpty()) {
      return exposed;
    }
    List<String> inDoubt = new ArrayList<>();
    for (PeriodId period : ledger.periods(range)) {
      Optional<Version> current = ledger.period(period).current();
      if (current.filter(this::isCertain).isPresent()) {
        exposed.add(period);
      } else if (ledger.rows(period) > 0 && current.filter(this::isInDoubt).isPresent()) {
        inDoubt.add(period.digits());
      }
    }
    Iterables.partition(inDoubt, PERIODS_PER_QUERY).forEach(some -> exposed.addAll(search(some)));
    return exposed;
  }

  private boolean isInDoubt(Version version) {
    return version.kind() == Version.Kind.ADOPT || !privacy.shownColumns(version).isEmpty();
  }

  private boolean isCertain(Version version) {
    boolean hasRows = ledger.rows(version.processTime()) > 0;
    boolean hasRejects =
        version.rejected() > 0 && ledger.cutoffs().keepsRejectsOf(version.processTime());
    if (hasRows && privacy.showsAddedField(version)) {
      return true;
    }
    return version.files().stream()
        .filter(file -> !file.name().equals(Version.RECOVERED_ROWS))
        .anyMatch(
            file -> {
              Concealer rules = privacy.concealerOf(file.name());
              ReadSpec readSpec = version.readSpecOf(file);
              return (hasRejects && rules.showsInRejects(readSpec))
                  || (hasRows
                      && (rules.columnOfHiddenField(readSpec).isPresent()
                          || rules.shownColumns(readSpec).stream()
                              .anyMatch(
                                  column ->
                                      rules.rules().masked().containsKey(column)
                                          || readSpec.mapping().isComputed(column))));
            });
  }

  private List<PeriodId> search(List<String> periods) {
    PrivacyRules rules = privacy.ofRows().rules();
    return rules.equals(PrivacyRules.NONE)
        ? List.of()
        : table.newScan().periodsWithClearValues(rules, periods);
  }
}
