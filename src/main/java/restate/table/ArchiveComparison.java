package restate.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.archive.Archive;
import restate.input.archive.PeriodRequest;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.stage.PeriodReader;
import restate.stage.unique.KeyStore;

/** Stages archived files again, and has Hive compare them with the table row by row. */
public record ArchiveComparison(
    Workspace workspace, Ledger ledger, HiveTable table, TableRowCounts counts) {
  /** The number of periods to compare in one query. */
  public static final int PERIODS_PER_QUERY = 24;

  /** Describes the difference for each version whose files do not give exactly the table's rows. */
  public Map<ProcessTime, String> differences(List<Version> versions) {
    return differences(
        versions,
        Version::processTime,
        (version, archive) ->
            PeriodRequest.replay(version, version.kind(), archive, workspace.landing()),
        0);
  }

  public boolean givesTableRows(PeriodRequest request) {
    return givesTableRowsExcept(request, 0);
  }

  /** Returns true if the table has all the request's rows, and none or exactly so many others. */
  public boolean givesTableRowsExcept(PeriodRequest request, long others) {
    return differences(List.of(request), PeriodRequest::period, (given, archive) -> given, others)
        .isEmpty();
  }

  private <T> Map<ProcessTime, String> differences(
      List<T> items,
      Function<T, ProcessTime> periodOf,
      BiFunction<T, Archive, PeriodRequest> orderOf,
      long expectedInTable) {
    Map<ProcessTime, String> differences = new TreeMap<>();
    PeriodReader.Stores stores =
        PeriodReader.Stores.readOnly(
            workspace.state(), workspace::landing, workspace.taskRunner(Optional.empty()));
    PeriodReader reader =
        new PeriodReader(
            workspace.settings(),
            workspace.progress(),
            table::shape,
            stores,
            ledger,
            warning -> {});
    try (KeyStore keys = stores.keys();
        StagingArea staging =
            new StagingArea.Factory(workspace, table, new HiveOperations(table)).create()) {
      List<String> staged = new ArrayList<>();
      for (T item : items) {
        try {
          reader.read(orderOf.apply(item, stores.archive()), 0, staging.files(), version -> {});
          staged.add(periodOf.apply(item).digits());
        } catch (Refusal refusal) {
          differences.put(
              periodOf.apply(item), "its files cannot be read again: " + refusal.getMessage());
        }
      }
      if (!staged.isEmpty()) {
        staging.attach();
        for (TableQueries.RowDifference found :
            table
                .queries()
                .compare(counts.sql(staged), staging.table().rows(), staged, Optional.empty())) {
          if (found.onlyInFiles() > 0 || found.onlyInTable() != expectedInTable) {
            differences.put(
                new ProcessTime(found.period()),
                Wording.count(found.onlyInTable(), "row")
                    + " only in the table, and "
                    + Wording.number(found.onlyInFiles())
                    + " only in the files");
          }
        }
      }
    }
    return differences;
  }
}
