package restate.testing.memory;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.ledger.RetentionCutoffs;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Checkup;
import restate.table.Attempt;
import restate.table.Compactor;
import restate.table.EventTable;
import restate.table.Expiry;
import restate.table.OldFiles;
import restate.table.Replacement;
import restate.table.SqlEngine;
import restate.table.StoredTable;
import restate.table.TableChange;
import restate.table.TableScan;

/**
 * An event table in memory, on which commands run without a server. It has no SQL engine and no
 * files. {@code EventTableContract} holds it to the same behaviour as the table in Hive.
 */
record MemoryTable(MemoryDefinition definition) implements EventTable {
  @Override
  public TableScan newScan() {
    return newScan(definition.settings().name(), definition.storedShape());
  }

  @Override
  public TableScan newScan(TableName source, RowShape shape) {
    return new MemoryScan(() -> definition.data(source), shape, Optional.empty());
  }

  /** A step is over when its call returns, so nothing of an earlier attempt can still land. */
  @Override
  public void fence() {}

  @Override
  public Replacement newReplacement(Attempt attempt, Replacement.Rejects rejects) {
    oldFiles().deleteLeftovers();
    return new MemoryReplacement(definition, attempt, rejects);
  }

  @Override
  public Expiry newExpiry(Attempt attempt, RetentionCutoffs cutoffs) {
    Set<PeriodHour> rows =
        Set.copyOf(
            Sets.filter(
                definition.data().partitions().keySet(),
                partition -> partition.hour().filter(hour -> !cutoffs.keeps(hour)).isPresent()));
    Set<PeriodHour> rejects =
        Set.copyOf(
            Sets.filter(
                definition.rejects(false).partitions().keySet(),
                partition -> !cutoffs.keepsRejectsOf(new PeriodId(partition.period()))));
    List<MemoryDefinition.Step> steps = new ArrayList<>();
    EventHour cutoff = cutoffs.table();
    if (cutoff != null
        && !definition.stored().flatMap(StoredTable::cutoff).equals(Optional.of(cutoff))) {
      steps.add(
          new MemoryDefinition.Step(
              "CUT OFF " + cutoff,
              () -> definition.data().properties().put(StoredTable.CUTOFF, cutoff.digits())));
    }
    if (!rows.isEmpty() || !rejects.isEmpty()) {
      steps.add(
          new MemoryDefinition.Step(
              "DROP EXPIRED",
              () -> {
                definition.data().drop(rows::contains);
                definition.rejects(false).drop(rejects::contains);
              }));
    }
    TableChange change = (position, progress) -> definition.publish(position, progress, steps);
    return new Expiry(change, steps.isEmpty(), rows.size(), rejects.size());
  }

  @Override
  public TableChange newPositionChange() {
    return (position, progress) -> definition.publish(position, progress, List.of());
  }

  @Override
  public Compactor compactor() {
    return new NoFiles(definition.access());
  }

  @Override
  public OldFiles oldFiles() {
    return new NoFiles(definition.access());
  }

  @Override
  public Optional<SqlEngine> sqlEngine() {
    return Optional.empty();
  }

  @Override
  public boolean examine(Checkup checkup) {
    return checkup.check(
        "table", () -> exists() ? "It has the expected columns." : "The first load creates it.");
  }

  @Override
  public void close() {
    definition.forget();
  }
}
