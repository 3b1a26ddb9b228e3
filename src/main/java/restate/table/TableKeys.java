package restate.table;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import restate.error.Refusal;
import restate.input.RowReader;
import restate.input.RowSink;
import restate.input.archive.PeriodRequest;
import restate.input.archive.RecoveredRows;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.model.RowShape;
import restate.stage.unique.Deduplicator;
import restate.storage.Location;

/** Reads the {@code unique} keys of a period from the table, when the archive lacks its rows. */
public record TableKeys(Workspace workspace, Ledger ledger, HiveTable table)
    implements Deduplicator.TableRows {
  @Override
  public void read(Version version, List<String> columns, RowSink sink) {
    ProcessTime period = version.processTime();
    long rows = ledger.cutoffs().rows(version);
    if (rows == 0) {
      return;
    }
    if (!table.exists()) {
      throw lost(period);
    }
    TableSql sql = only(columns).within(Partition.rows(period, version.hours()).keySet());
    AtomicLong lines = new AtomicLong();
    Location folder =
        workspace.staging().child(workspace.stagingPrefix() + workspace.platform().randomId());
    try {
      Location file =
          folder.draft(
              out -> lines.set(new RowDump(sql).write(table.session(), period, row -> true, out)));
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

  private TableSql only(List<String> names) {
    RowShape all = table.sqlAsItStands().shape();
    List<Column> columns =
        all.columns().stream()
            .filter(
                column -> names.contains(column.name()) || column.name().equals(all.eventTime()))
            .toList();
    return TableSql.of(
        table.sql().name(),
        new RowShape(columns, all.eventTime(), all.grain(), all.limits()),
        table.description().orElseThrow());
  }

  private static Refusal lost(ProcessTime period) {
    return new Refusal(
        "Its duplicates cannot be found, since neither the archive nor the table has all the rows of "
            + period
            + ".\nIf you have that period's files: restate reprocess --process-time "
            + period
            + " --from DIR\nIf they are gone for good: restate adopt --take-over");
  }
}
