package restate.reconcile;

import static java.util.stream.Collectors.toSet;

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
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.read.PeriodReader;
import restate.read.unique.KeyStore;
import restate.read.yarn.YarnTaskRunner;
import restate.table.EventTable;
import restate.table.TableRowCounts;
import restate.table.TableScan;
import restate.table.hive.HiveEventTable;
import restate.table.hive.HiveScan;
import restate.table.hive.core.StagingArea;
import restate.table.hive.sql.ComparisonSql;
import restate.table.hive.sql.TableQueries;
import restate.table.hive.sql.TableSql;

/**
 * Stages archived files again, and has Hive compare them with the table row by row.
 *
 * @param scope gives the SQL builder whose queries find the rows of some periods
 */
public record ArchiveComparison(
    TableContext workspace,
    Ledger ledger,
    EventTable table,
    Function<Collection<String>, TableScan> scope) {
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
      TableContext workspace, Ledger ledger, EventTable table, TableRowCounts counts) {
    this(workspace, ledger, table, counts::scan);
  }

  /** Describes the difference for each version whose files do not give exactly the table's rows. */
  public Map<PeriodId, String> differences(List<Version> versions) {
    return Maps.transformValues(compareVersions(versions), Difference::describe);
  }

  /** Returns the periods that may have rows in the table which their versions do not give. */
  public Set<PeriodId> withOtherRows(List<Version> versions) {
    return Maps.filterValues(
            compareVersions(versions),
            found -> found.onlyInTable() > 0 || found.unreadable().isPresent())
        .keySet();
  }

  /** Returns the periods whose requests do not give exactly the table's rows. */
  public Set<PeriodId> differing(List<PeriodRequest> requests) {
    return compare(requests, PeriodRequest::period, (given, archive) -> given).keySet();
  }

  /** Returns the periods whose rows differ between two tables. */
  public static Set<PeriodId> differingBetween(
      TableScan one, TableScan other, List<String> periods) {
    return ((HiveScan) one)
            .table()
            .queries()
            .compare(((HiveScan) one).sql(), ((HiveScan) other).sql(), periods)
            .stream()
            .map(found -> new PeriodId(found.period()))
            .collect(toSet());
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

  private Map<PeriodId, Difference> compareVersions(List<Version> versions) {
    return compare(
        versions,
        Version::processTime,
        (version, archive) ->
            PeriodRequest.replay(version, version.kind(), archive, workspace.folders().landing()));
  }

  private <T> Map<PeriodId, Difference> compare(
      List<T> items,
      Function<T, PeriodId> periodOf,
      BiFunction<T, Archive, PeriodRequest> requestOf) {
    Map<PeriodId, Difference> differences = new TreeMap<>();
    if (items.isEmpty()) {
      return differences;
    }
    PeriodReader.Stores stores =
        PeriodReader.Stores.readOnly(
            workspace.folders().state(),
            workspace.folders()::landing,
            YarnTaskRunner.of(
                workspace.folders(), workspace.platform(), workspace.progress(), Optional.empty()));
    // The table may be about to get columns that it does not have yet.
    RowShape shape = table.definition().storedShape();
    PeriodReader reader =
        new PeriodReader(
            workspace.settings(), workspace.progress(), () -> shape, stores, ledger, any -> {});
    reader.deduplicator().findLostKeysIn(new TableKeys(workspace, ledger, table));
    try (KeyStore keys = stores.keys();
        StagingArea staging = StagingArea.forCheck(((HiveEventTable) table).definition(), shape)) {
      Map<Map<String, ColumnType>, List<String>> staged = new LinkedHashMap<>();
      Map<String, Long> formerRejects = new HashMap<>();
      for (T item : items) {
        PeriodId period = periodOf.apply(item);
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
                    new PeriodId(found.period()),
                    new Difference(found.onlyInTable(), Math.max(missing, 0), Optional.empty()));
              }
            }
          });
    }
    return differences;
  }

  private List<TableQueries.RowDifference> compare(
      StagingArea staging, RowShape shape, Map<String, ColumnType> types, List<String> periods) {
    TableSql rows = ((HiveScan) scope.apply(periods)).sql();
    TableSql present =
        new TableSql(rows.name(), shape, rows.layout(), rows.periodColumn(), rows.scope());
    return ((HiveEventTable) table)
        .definition()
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
