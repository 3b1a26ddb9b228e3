package restate.table.hive.load;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import restate.ledger.LedgerPosition;
import restate.ledger.Version;
import restate.table.Attempt;
import restate.table.Replacement;
import restate.table.TableChange;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StatementChange;
import restate.table.hive.sql.RejectsSql;

/** Gives versions their rejects again, as a lost run may have changed only their rows. */
public final class RejectsRepair implements TableChange {
  private static final int PERIODS_AT_ONCE = 500;

  private final HiveTable table;
  private final RejectsTable rejects;

  private RejectsRepair(HiveTable table, RejectsTable rejects) {
    this.table = table;
    this.rejects = rejects;
  }

  public static void perform(
      HiveTable table,
      Supplier<Attempt> attempts,
      List<Version> versions,
      Replacement.Rejects store) {
    Set<String> listed =
        Set.copyOf(new RejectsSql(table.settings().name()).periods(table.session()));
    Iterable<Version> concerned =
        Iterables.filter(
            versions, one -> one.rejected() > 0 || listed.contains(one.processTime().digits()));
    for (List<Version> some : Iterables.partition(concerned, PERIODS_AT_ONCE)) {
      try (Attempt attempt = attempts.get()) {
        RejectsTable rejects = new RejectsTable(table, attempt, store);
        rejects.stage(some);
        attempt.publish("the rejects", new RejectsRepair(table, rejects));
      }
    }
  }

  @Override
  public void prepare() {
    rejects.attach();
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    new StatementChange(table, rejects.statements()).publish(position, steps);
  }

  @Override
  public void prove() {
    rejects.checkCounts();
  }
}
