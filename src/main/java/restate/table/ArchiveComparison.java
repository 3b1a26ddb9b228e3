package restate.table;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.archive.Archive;
import restate.input.archive.PeriodRequest;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.stage.PeriodReader;
import restate.stage.unique.KeyStore;

/**
 * Stages archived files again, and has Hive compare them with the table row by row.
 *
 * @param scope gives the SQL builder whose queries find the rows of some periods
 */
public record ArchiveComparison(
    Workspace workspace,
    Ledger ledger,
    HiveTable table,
    Function<Collection<String>, TableSql> scope) {
  /** The number of periods to compare in one query. */
  public static final int PERIODS_PER_QUERY = 24;

  /** How a period's files and its rows in the table differ, unless the files cannot be read. */
  private record Difference(long onlyInTable, long onlyInFiles, Optional<String> unreadable) {
    String describe() {
      return unreadable
          .map(why -> "its files cannot be read again: " + why)
          .orElse(
              Wording.count(onlyInTable, "row")
                  + " only in the table, and "
                  + Wording.number(onlyInFiles)
                  + " only in the files");
    }
  }

  public ArchiveComparison(
      Workspace workspace, Ledger ledger, HiveTable table, TableRowCounts counts) {
    this(workspace, ledger, table, counts::sql);
  }

  /** Describes the difference for each version whose files do not give exactly the table's rows. */
  public Map<ProcessTime, String> differences(List<Version> versions) {
    return Maps.transformValues(compareVersions(versions), Difference::describe);
  }

  /** Returns the periods that may have rows in the table which their versions do not give. */
  public Set<ProcessTime> withOtherRows(List<Version> versions) {
    return Maps.filterValues(
            compareVersions(versions),
            found -> found.onlyInTable() > 0 || found.unreadable().isPresent())
        .keySet();
  }

  /** Returns the periods whose requests do not give exactly the table's rows. */
  public Set<ProcessTime> differing(List<PeriodRequest> requests) {
    return compare(requests, PeriodRequest::period, (given, archive) -> given).keySet();
  }

  public boolean givesTableRows(PeriodRequest request) {
    return givesTableRowsExcept(request, 0);
  }

  /** Returns true if the table has all the request's rows, and none or exactly so many others. */
  public boolean givesTableRowsExcept(PeriodRequest request, long others) {
    return compare(List.of(request), PeriodRequest::period, (given, archive) -> given)
        .values()
        .stream()
        .allMatch(new Difference(others, 0, Optional.empty())::equals);
  }

  private Map<ProcessTime, Difference> compareVersions(List<Version> versions) {
    return compare(
        versions,
        Version::processTime,
        (version, archive) ->
            PeriodRequest.replay(version, version.kind(), archive, workspace.landing()));
  }

  private <T> Map<ProcessTime, Difference> compare(
      List<T> items,
      Function<T, ProcessTime> periodOf,
      BiFunction<T, Archive, PeriodRequest> requestOf) {
    Map<ProcessTime, Difference> differences = new TreeMap<>();
    if (items.isEmpty()) {
      return differences;
    }
    PeriodReader.Stores stores =
        PeriodReader.Stores.readOnly(
            workspace.state(), workspace::landing, workspace.taskRunner(Optional.empty()));
    // The table may be about to get columns that it does not have yet.
    RowShape shape = table.sqlAsItStands().shape();
    PeriodReader reader =
        new PeriodReader(
            workspace.settings(), workspace.progress(), () -> shape, stores, ledger, any -> {});
    reader.deduplicator().findLostKeysIn(new TableKeys(workspace, ledger, table));
    try (KeyStore keys = stores.keys();
        StagingArea staging =
            new StagingArea.Factory(workspace, table, new HiveOperations(table)).create(shape)) {
      Map<Map<String, ColumnType>, List<String>> staged = new LinkedHashMap<>();
      Map<String, Long> formerRejects = new HashMap<>();
      for (T item : items) {
        ProcessTime period = periodOf.apply(item);
        try {
          PeriodRequest request = requestOf.apply(item, stores.archive());
          Version read = reader.read(request, 0, staging.files(), version -> {});
          if (!request.isReplay()) {
            reader.deduplicator().noteStaged(request, read);
          }
          staged
              .computeIfAbsent(narrowerTypes(read, shape), types -> new ArrayList<>())
              .add(period.digits());
          formerRejects.put(period.digits(), formerRejects(request, read));
        } catch (Refusal refusal) {
          differences.put(period, new Difference(0, 0, Optional.of(refusal.getMessage())));
        }
      }
      if (!staged.isEmpty()) {
        staging.attach();
      }
      staged.forEach(
          (types, periods) -> {
            for (TableQueries.RowDifference found : compare(staging, shape, types, periods)) {
              long missing = found.onlyInFiles() - formerRejects.getOrDefault(found.period(), 0L);
              if (found.onlyInTable() > 0 || missing > 0) {
                differences.put(
                    new ProcessTime(found.period()),
                    new Difference(found.onlyInTable(), Math.max(missing, 0), Optional.empty()));
              }
            }
          });
    }
    return differences;
  }

  private List<TableQueries.RowDifference> compare(
      StagingArea staging, RowShape shape, Map<String, ColumnType> types, List<String> periods) {
    TableSql rows = scope.apply(periods);
    TableSql present =
        new TableSql(rows.name(), shape, rows.layout(), rows.periodColumn(), rows.scope());
    return table
        .queries()
        .differences(
            new ComparisonSql(present, types)
                .withStaged(staging.table().rows(), periods, Optional.empty()));
  }

  /** Counts the rows that a replay gives for records which were too large for a column's type. */
  private long formerRejects(PeriodRequest request, Version read) {
    Version basis = request.basis();
    return basis == null || read.rejected() >= basis.rejected()
        ? 0
        : Math.max(ledger.cutoffs().rows(read) - ledger.cutoffs().rows(basis), 0);
  }

  /**
   * Returns the types that columns had when the files were loaded, where today's type may hold more
   * of a field than the table was given: the digits that a float dropped, or a number's spelling.
   */
  private static Map<String, ColumnType> narrowerTypes(Version version, RowShape shape) {
    Map<String, ColumnType> types = new HashMap<>();
    for (ReadSpec readSpec : version.readSpecs()) {
      for (Column column : readSpec.columns()) {
        ColumnType then = column.type();
        ColumnType now = shape.columns().get(shape.indexOf(column.name())).type();
        if (then.parts().isEmpty()
            && !then.equals(now)
            && (then.kind() == ColumnType.Kind.FLOAT || !then.widensTo(now))) {
          types.putIfAbsent(column.name(), then);
        }
      }
    }
    return types;
  }
}
