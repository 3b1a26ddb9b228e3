package restate.table;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Checkup;

/**
 * All that the kernel, the commands and the extensions know of the table. It connects on first use,
 * and then fails unless the table belongs to the ledger that it was opened with.
 *
 * <p>An implementation checks the lock before each step that changes anything. In a dry run it
 * changes nothing, and lists those steps in the report. {@link TableAccess} gives it both.
 */
public interface EventTable extends AutoCloseable {
  /** Returns the table's columns, properties and owner. */
  TableDefinition<?> definition();

  /** Returns a scan of all rows, in the columns that the table has now. */
  TableScan newScan();

  /** Returns a scan of another table of the same catalog, which must exist and have this shape. */
  TableScan newScan(TableName source, RowShape shape);

  /** Returns once no change that an earlier attempt began can take effect. It may sleep. */
  void fence();

  /** Begins to replace periods, with their rejects. It deletes what earlier attempts staged. */
  Replacement newReplacement(Attempt attempt, Replacement.Rejects rejects);

  /** Plans the removal of the rows and rejects before the cut-offs. */
  Expiry newExpiry(Attempt attempt, RetentionCutoffs cutoffs);

  /** Returns a change that stores the ledger's position and nothing else. */
  TableChange newPositionChange();

  Compactor compactor();

  OldFiles oldFiles();

  /** Returns what runs SQL on the table, if anything does. */
  Optional<SqlEngine> sqlEngine();

  /** Tries what a load needs, and changes no table. Returns whether it got as far as staging. */
  boolean examine(Checkup checkup);

  /** Disconnects, and forgets what was learned. The next call connects again. */
  @Override
  void close();

  /**
   * Completes a take-over from a lost ledger. It puts these versions' rejects in the table of
   * rejects. If it can without their notes, which are lost too, it fences off that ledger's
   * attempts.
   */
  default void takeOver(
      Supplier<Attempt> attempts, Supplier<List<Version>> versions, Replacement.Rejects rejects) {}

  default boolean exists() {
    return definition().stored().isPresent();
  }

  /** Returns whether a period's rows are in partitions of their own. */
  default boolean isPartitionedByPeriod() {
    return definition().schema().layout().isPartitionedByPeriod();
  }

  /** Returns the shape of the table's rows once it has the configured columns. */
  default RowShape shape() {
    return definition().schema().shape();
  }

  /** Returns the read spec with which new files are read. */
  default ReadSpec readSpec() {
    return definition().readSpec();
  }

  /** Returns the table's SQL engine, or fails because this feature cannot do without one. */
  default SqlEngine requireSqlEngine(String feature) {
    return sqlEngine().orElseThrow(() -> SqlEngine.missingFor(feature));
  }
}
