package restate.reconcile;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import restate.error.Refusal;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowSink;
import restate.read.unique.Deduplicator;
import restate.table.EventTable;
import restate.table.TableScan;

/** Reads the {@code unique} keys of a period from the table, when the archive lacks its rows. */
public record TableKeys(EventTable table) implements Deduplicator.TableRows {
  @Override
  public void read(Version version, List<String> columns, RowSink sink) {
    PeriodId period = version.processTime();
    long recorded = table.definition().access().ledger().cutoffs().rows(version);
    if (recorded == 0) {
      return;
    }
    TableScan scan = table.newScan().within(PeriodHour.rows(period, version.hours()).keySet());
    // A column that is yet to be appended is null in every row, so no row has a key.
    boolean hasKeys = columns.stream().allMatch(name -> scan.shape().indexOf(name) >= 0);
    AtomicLong found = new AtomicLong();
    scan.read(
        List.of(period.digits()),
        partition ->
            rows -> {
              found.addAndGet(rows.size());
              if (hasKeys) {
                sink.rows(rows);
              }
            });
    if (found.get() < recorded) {
      throw new Refusal(
          "Its duplicates cannot be found, since neither the archive nor the table has all the rows of "
              + period
              + ".\nIf you have that period's files: restate reprocess --process-time "
              + period
              + " --from DIR\nIf they are gone for good: restate adopt --take-over");
    }
  }
}
