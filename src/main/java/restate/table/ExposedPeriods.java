package restate.table;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.hive.Quoting;
import restate.input.FieldNames;
import restate.input.mapping.Concealer;
import restate.input.privacy.TablePrivacy;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.MaskKey;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;
import restate.model.ProcessTime;
import restate.model.ReadSpec;

/**
 * Finds the periods whose rows or rejects have clear values of masked or ignored fields. The ledger
 * tells for most. Hive is asked about rows that no file gave, and about fields inside a column.
 */
public record ExposedPeriods(TablePrivacy privacy, Ledger ledger, HiveTable table) {
  private static final int PERIODS_PER_QUERY = 500;

  public SortedSet<ProcessTime> find(Optional<PeriodRange> range) {
    SortedSet<ProcessTime> exposed = new TreeSet<>();
    if (privacy.isEmpty()) {
      return exposed;
    }
    List<String> inDoubt = new ArrayList<>();
    for (ProcessTime period : ledger.periods(range)) {
      for (Version version : ledger.period(period).current().stream().toList()) {
        if (isCertain(version)) {
          exposed.add(period);
        } else if (ledger.rows(period) > 0
            && (version.kind() == Version.Kind.ADOPT || !privacy.shownColumns(version).isEmpty())) {
          inDoubt.add(period.digits());
        }
      }
    }
    Iterables.partition(inDoubt, PERIODS_PER_QUERY).forEach(some -> exposed.addAll(search(some)));
    return exposed;
  }

  private boolean isCertain(Version version) {
    boolean hasRows = ledger.rows(version.processTime()) > 0;
    boolean hasRejects =
        version.rejected() > 0 && ledger.cutoffs().keepsRejectsOf(version.processTime());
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
                              .anyMatch(rules.rules().masked()::containsKey)));
            });
  }

  private List<ProcessTime> search(List<String> periods) {
    if (privacy.ofRows().rules().equals(PrivacyRules.NONE)
        || table.isOffline()
        || !table.exists()) {
      return List.of();
    }
    TableSql sql = table.sqlAsItStands();
    String condition =
        sql.shape().columns().stream().flatMap(this::conditions).collect(joining(" OR "));
    return condition.isEmpty()
        ? List.of()
        : table
            .session()
            .rows(
                sql.template("table/periods-with")
                    .with("periods", sql.chosen(periods))
                    .with("condition", condition)
                    .render())
            .stream()
            .map(row -> new ProcessTime(row.get(0)))
            .toList();
  }

  /** Hive cannot search a nested value for a name, so any such value counts. */
  private Stream<String> conditions(Column column) {
    PrivacyRules rules = privacy.ofRows().rules();
    String name = Quoting.name(column.name());
    if (rules.masked().containsKey(column.name())) {
      return Stream.of(
          "CAST(" + name + " AS string) NOT RLIKE " + Quoting.literal("^" + MaskKey.MASK + " *$"));
    }
    return rules.ignored().stream()
        .filter(path -> path.startsWith(column.name() + "."))
        .map(path -> FieldNames.essence(path.substring(path.lastIndexOf('.') + 1)))
        .map(
            field ->
                column.type().isText()
                    ? "instr(regexp_replace(lower("
                        + name
                        + "), "
                        + Quoting.literal("[^\\p{L}\\p{N}]")
                        + ", ''), "
                        + Quoting.literal(field)
                        + ") > 0"
                    : name + " IS NOT NULL");
  }
}
