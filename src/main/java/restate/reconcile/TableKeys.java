package restate.reconcile;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.error.Refusal;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.read.unique.Deduplicator;
import restate.rows.RowReader;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.TableScan;

/** Reads the {@code unique} keys of a period from the table, when the archive lacks its rows. */
public record TableKeys(TableContext workspace, Ledger ledger, EventTable table)
    implements Deduplicator.TableRows {
  @Override
  public void read(Version version, List<String> columns, RowSink sink) {
    PeriodId period = version.processTime();
    long rows = ledger.cutoffs().rows(version);
    if (rows == 0) {
      return;
    }
    if (!table.exists()) {
      throw lost(period);
    }
    TableScan sql = only(columns).within(Partition.rows(period, version.hours()).keySet());
    AtomicLong lines = new AtomicLong();
    Location folder =
        workspace
            .folders()
            .staging()
            .child(workspace.folders().stagingPrefix() + workspace.platform().randomId());
    try {
      Location file =
          folder.draft(out -> lines.set(new RowDump(sql).write(period, row -> true, out)));
      if (lines.get() < rows) {
        throw lost(period);
      }
      PeriodRequest.Input input = RecoveredRows.inputOf(sql.shape(), file);
      RowReader.read(
          input.open(period, Optional.empty(), done -> {}), input.readSpec(), table.shape(), sink);
    } finally {
      folder.deleteQuietly();
    }
  }

  private TableScan only(List<String> names) {
    RowShape all = table.definition().storedShape();
    List<Column> columns =
        all.columns().stream()
            .filter(
                column -> names.contains(column.name()) || column.name().equals(all.eventTime()))
            .toList();
    return table.newScan(
        workspace.settings().name(),
        new RowShape(columns, all.eventTime(), all.grain(), all.limits()));
  }

  private static Refusal lost(PeriodId period) {
    return new Refusal(
        "Its duplicates cannot be found, since neither the archive nor the table has all the rows of "
            + period
            + ".\nIf you have that period's files: restate reprocess --process-time "
            + period
            + " --from DIR\nIf they are gone for good: restate adopt --take-over");
  }
}
