package restate.table;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Optional;
import restate.config.Faults;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.ledger.Entry;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.RowShape;
import restate.model.StorageLimits;

/**
 * What the settings and the ledger say of a table, without a look at the table itself. The catalog
 * and the extensions check it, and their faults are collected.
 *
 * @param bound what the ledger knows of the table, or empty before the first load
 * @param added the columns that loads have added
 * @param hasColumns false if the columns are those of the table, or of another
 */
public record TablePlan(
    TableSettings settings,
    Optional<Entry.Bound> bound,
    AddedColumns added,
    boolean hasColumns,
    Scope scope,
    Faults faults) {

  /** Which faults are looked for. Each scope has those of the one before. */
  public enum Scope {
    /** Those that stop a load, whatever table the catalog has. */
    ANY_TABLE,
    /** Unless the ledger has a table, also those that stop a load from creating it. */
    NEW_TABLE,
    /** Also those that stop only other commands. */
    EVERY_COMMAND
  }

  /** Returns true if the table is taken to be one that restate has yet to create. */
  public boolean isNew() {
    return bound.isEmpty() && scope != Scope.ANY_TABLE;
  }

  /**
   * Runs a check, and adds its failure as a fault of this key. Returns whether it passed.
   *
   * @see TableSettings#fault
   */
  @CanIgnoreReturnValue
  public boolean check(Runnable check, String... key) {
    try {
      check.run();
      return true;
    } catch (Failure e) {
      faults.add(settings.locate(e, key));
      return false;
    }
  }

  public LayoutName layout() {
    return TableSchema.layoutOfNew(settings, bound);
  }

  public Grain grain() {
    return Partitioning.planned(settings, bound).grain();
  }

  /** Returns the shape of the rows, unless only the table can tell its columns or its keys. */
  public Optional<RowShape> shape() {
    return hasColumns && (isNew() || bound.isPresent())
        ? Optional.of(
            Partitioning.planned(settings, bound).shape(columns(), settings.eventTime(), limits()))
        : Optional.empty();
  }

  /** Returns the configured column that has the event time, if there is one. */
  public Optional<Column> eventTime() {
    return columns().stream().filter(one -> one.name().equals(settings.eventTime())).findFirst();
  }

  /** Runs the checks that hold for every kind of table. Returns whether the plan can be used. */
  public boolean checkSchema() {
    if (hasColumns) {
      check(() -> settings.readSpec(columns()), settings.eventTimeKey());
    }
    if (isNew()) {
      for (Column column : columns()) {
        check(() -> TableSchema.checkStorable(settings, limits(), column), keyOf(column));
      }
    }
    check(() -> Partitioning.ofNew(settings, bound), "partition-by");
    return check(() -> Partitioning.planned(settings, bound), "partition-by");
  }

  /** Returns the key that declares a column. */
  public static String[] keyOf(Column column) {
    return new String[] {"columns", column.name()};
  }

  private List<Column> columns() {
    return hasColumns ? added.after(settings.columns()) : List.of();
  }

  private StorageLimits limits() {
    return TableSchema.limitsOfNew(settings, layout());
  }
}
