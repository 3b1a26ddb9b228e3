package restate.table.hive;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.ledger.LedgerPosition;
import restate.ledger.RetentionCutoffs;
import restate.model.EventHour;
import restate.model.Partition;
import restate.table.Attempt;
import restate.table.Expiry;
import restate.table.StoredTable;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.sql.RejectsSql;
import restate.table.hive.sql.TableSql;

/** Drops the partitions of the table and of its rejects that lie before the cut-offs. */
record HiveExpiry(HiveTable table, List<String> statements, int partitions, int rejectPeriods)
    implements Expiry {
  static HiveExpiry plan(HiveTable table, Attempt attempt, RetentionCutoffs cutoffs) {
    Set<Partition> partitions =
        Sets.filter(
            table.partitions(Optional.empty()),
            partition -> partition.hour().filter(hour -> !cutoffs.keeps(hour)).isPresent());
    RejectsSql rejects = new RejectsSql(table.settings().name());
    List<String> rejectPeriods =
        cutoffs.rejects() == null
            ? List.of()
            : rejects.periodsBefore(cutoffs.rejects(), table.session());
    List<String> statements = new ArrayList<>();
    EventHour cutoff = cutoffs.table();
    if (cutoff != null) {
      if (!table.stored().flatMap(StoredTable::cutoff).equals(Optional.of(cutoff))) {
        statements.add(table.sql().setProperties(Map.of(StoredTable.CUTOFF, cutoff.digits())));
      }
      statements.addAll(StagingArea.of(table, attempt).attachForEmptying(partitions));
      statements.addAll(table.sql().dropBelow(cutoff, partitions));
    }
    Lists.partition(rejectPeriods, TableSql.PARTITIONS_PER_LIST)
        .forEach(some -> statements.add(rejects.drop(some)));
    return new HiveExpiry(table, statements, partitions.size(), rejectPeriods.size());
  }

  @Override
  public boolean isEmpty() {
    return statements.isEmpty();
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    new StatementChange(table, statements).publish(position, steps);
  }
}
