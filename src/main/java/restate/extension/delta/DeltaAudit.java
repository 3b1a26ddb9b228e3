package restate.extension.delta;

import com.google.common.collect.Lists;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.report.Progress;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.hive.HiveEventTable;

/**
 * The Delta copy's part of {@code verify}. It compares the copy with the ledger, which {@code
 * verify} also compares with Hive.
 */
final class DeltaAudit {
  private static final String SYNC = "restate delta sync";
  private static final int PERIODS_PER_COMPARISON = 24;

  private final TableContext workspace;
  private final Ledger ledger;
  private final EventTable table;
  private final DeltaState state;
  private final Location folder;
  private final List<Discrepancy> found = new ArrayList<>();

  DeltaAudit(TableContext workspace, Ledger ledger, EventTable table, DeltaSettings settings) {
    this.workspace = workspace;
    this.ledger = ledger;
    this.table = table;
    this.state = DeltaState.of(ledger, settings);
    this.folder = workspace.open(settings.location());
  }

  List<Discrepancy> perform(boolean deep) {
    DeltaLog log = new DeltaLog(folder);
    if (log.version() >= 0 && !DeltaOwnership.isOwn(log, state, ledger.id().orElseThrow())) {
      return List.of(
          Discrepancy.of("the Delta table is not as restate left it", SYNC + " --take-over")
              .holdingReaders());
    }
    StructType schema = DeltaComparison.schema(table.shape(), table);
    if (!state.isUpToDate(ledger) || !log.schema().equals(Optional.of(schema))) {
      return List.of(
          Discrepancy.of(
              "the Delta copy is " + (log.version() < 0 ? "missing" : "behind the table"), SYNC));
    }
    List<DeltaFile> files = log.files();
    try (ParallelLister lister = new ParallelLister(folder)) {
      Map<String, String> damaged = DeltaComparison.damaged(files, lister.files());
      DeltaComparison comparison =
          new DeltaComparison(ledger, files, file -> !damaged.containsKey(file.path()));
      comparison
          .periods()
          .keySet()
          .forEach(
              period ->
                  found.add(
                      Discrepancy.of(
                              period,
                              comparison.filesOf(period).stream()
                                  .map(DeltaFile::path)
                                  .filter(damaged::containsKey)
                                  .findFirst()
                                  .map(
                                      path ->
                                          "the Delta copy's "
                                              + Wording.printable(path)
                                              + " is "
                                              + damaged.get(path))
                                  .orElse("the Delta copy has other rows than the table"),
                              SYNC)
                          .holdingReaders()));
      if (deep && ledger.matchesTable()) {
        List<PeriodId> whole =
            ledger.summaries().stream()
                .filter(period -> period.rows() > 0)
                .map(PeriodSummary::processTime)
                .filter(period -> !comparison.periods().containsKey(period))
                .toList();
        RowSums sums =
            new RowSums(
                log, new StructType(schema.fields().subList(0, table.shape().columns().size())));
        Lists.partition(whole, PERIODS_PER_COMPARISON)
            .forEach(some -> compareRows(some, comparison, sums, lister));
      }
    }
    return found;
  }

  /** Has Hive export the periods again, and compares those files' rows with the copy's. */
  private void compareRows(
      List<PeriodId> periods, DeltaComparison comparison, RowSums sums, ParallelLister lister) {
    Grain grain = table.shape().grain();
    workspace.progress().step(Progress.Step.INTENT, DeltaFollower.SUBJECT);
    try (ParquetExport export =
        new ParquetExport(table, ledger, HiveEventTable.hive(table).sql(), folder)) {
      Map<Partition, List<ParquetExport.Written>> fresh =
          export.write(comparison.partitions(periods), workspace.progress());
      lister
          .map(
              fresh.entrySet(),
              written -> {
                Partition partition = written.getKey();
                List<DeltaFile> kept =
                    comparison.filesOf(new PeriodId(partition.period())).stream()
                        .filter(file -> file.partition(grain).equals(partition))
                        .toList();
                Optional<Long> sum =
                    sums.of(kept.stream().map(file -> folder.child(file.path())).toList());
                boolean same =
                    sum.isPresent()
                        && sum.equals(
                            sums.of(
                                written.getValue().stream()
                                    .map(one -> one.file().location())
                                    .toList()));
                return same ? List.<DeltaFile>of() : kept;
              })
          .stream()
          .flatMap(List::stream)
          .forEach(
              file ->
                  found.add(
                      Discrepancy.of(
                              new PeriodId(file.partition(grain).period()),
                              "the rows of the Delta copy's "
                                  + file.path()
                                  + " cannot be read, or are not those in Hive",
                              "delete that file, then: " + SYNC)
                          .holdingReaders()));
    } catch (Failure e) {
      if (e.code() != ErrorCode.COUNT_MISMATCH) {
        throw e;
      }
      found.add(
          Discrepancy.of(
              "Hive has other rows than the Delta copy", "mend the table's own differences"));
    }
  }
}
