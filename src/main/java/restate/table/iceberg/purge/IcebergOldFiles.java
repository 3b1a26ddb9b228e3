package restate.table.iceberg.purge;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.model.FormerVersions;
import restate.model.PeriodId;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Remainder;
import restate.table.OldFiles;
import restate.table.TableAccess;
import restate.table.iceberg.commit.AttemptFence;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.load.IcebergRejects;

/** The history of an Iceberg table and of its table of rejects, and their orphaned files. */
public record IcebergOldFiles(IcebergTable table) implements OldFiles {
  @Override
  public void deleteLeftovers() {
    TableAccess access = table.access();
    String staged = access.folders().stagingPrefix();
    access.deleter().deleteIn(access.folders().staging(), entry -> entry.name().startsWith(staged));
  }

  @Override
  public List<Remainder> eraseHistory(Set<PeriodId> periods, Predicate<Reject> hasValue) {
    PurgeTarget.Erased erased = new PurgeTarget.Erased(table.access().ledger().erasures().values());
    return Stream.concat(
            purges(erased, new PurgeTarget.ErasedRejects(erased, hasValue)),
            purgesByPeriod(erased, periods))
        .flatMap(
            purge ->
                (table.access().report().isDryRun() ? purge.foresee() : purge.perform()).stream())
        .map(
            left ->
                new Remainder(
                    "Whatever is in " + left.what(),
                    left.until() + ". Then: restate erase --again --reason TEXT"))
        .toList();
  }

  /**
   * A row does not show the value of an unstored column, nor of one that has since been computed
   * otherwise. So all the replaced files of the periods go.
   */
  private Stream<TablePurge> purgesByPeriod(PurgeTarget.Erased erased, Set<PeriodId> periods) {
    TableAccess access = table.access();
    boolean isUnseen =
        Stream.concat(
                Stream.of(access.folders().settings().mapping()),
                access.ledger().readSpecs().map(ReadSpec::mapping))
            .anyMatch(
                mapping ->
                    erased.columns().stream()
                        .anyMatch(
                            column -> !mapping.isStored(column) || mapping.isComputed(column)));
    if (!isUnseen || periods.isEmpty() || table.current().isEmpty()) {
      return Stream.of();
    }
    RowShape shape = table.storedShape();
    PurgeTarget anyRow =
        new PurgeTarget.Clear(Set.of(shape.eventTime()), digits(periods), PrivacyRules.NONE);
    return Stream.of(new TablePurge(table.committer(), table.name(), shape, anyRow));
  }

  @Override
  public List<String> findReplaced(FormerVersions former, List<TableName> derived) {
    return clauses(former, TablePurge::find);
  }

  @Override
  public Optional<String> removeReplaced(FormerVersions former, List<TableName> derived) {
    new AttemptFence(table.committer()).endEarlierAttempts();
    return clauses(former, TablePurge::perform).stream()
        .reduce((one, other) -> one + ", and " + other);
  }

  private List<String> clauses(FormerVersions former, Function<TablePurge, List<Remainder>> step) {
    Set<String> ofRejects =
        former.periodsOfRejects().isEmpty() ? Set.of() : Set.of("raw", "reason");
    return purges(
            new PurgeTarget.Clear(former.columns(), digits(former.periods()), former.rules()),
            new PurgeTarget.Clear(ofRejects, digits(former.periodsOfRejects()), PrivacyRules.NONE))
        .flatMap(purge -> step.apply(purge).stream())
        .map(left -> "clear values remain in " + left.what() + ", until " + left.until())
        .toList();
  }

  private Stream<TablePurge> purges(PurgeTarget inRows, PurgeTarget inRejects) {
    List<TablePurge> purges = new ArrayList<>();
    if (!inRows.columns().isEmpty() && table.current().isPresent()) {
      purges.add(new TablePurge(table.committer(), table.name(), table.storedShape(), inRows));
    }
    new IcebergRejects(table)
        .existing()
        .filter(any -> !inRejects.columns().isEmpty())
        .ifPresent(
            name ->
                purges.add(
                    new TablePurge(table.committer(), name, IcebergRejects.SHAPE, inRejects)));
    return purges.stream();
  }

  private static Set<String> digits(Set<PeriodId> periods) {
    return periods.stream().map(PeriodId::digits).collect(toSet());
  }
}
