package restate.extension.rollup;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.TableName;
import restate.storage.Checksum;
import restate.table.StoredTable;

/**
 * Records a rollup's definition in the ledger, once Hive accepts it and its table names are free.
 */
final class RollupDefinition {
  private final Run run;
  private final RollupRefresh refresh;
  private final RollupSettings rollup;
  private final RollupTables tables;
  private final String text;
  private RollupProbe.@Nullable Typed typed;

  RollupDefinition(Run run, RollupSettings rollup, Consumer<RollupResult> results) {
    this.run = run;
    this.refresh = new RollupRefresh(run, rollup, results);
    this.rollup = rollup;
    this.tables = new RollupTables(run.table(), rollup.name());
    this.text = rollup.definition(run.settings().eventTime());
  }

  /** Finishes an interrupted firing, brings the rollup up to date, and purges erased values. */
  void catchUp() {
    if (!finishFiring()) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          "What an interrupted run left ready in its state table has changed.\nNext: "
              + rollup.rebuildCommand());
    }
    if (isBehind()) {
      refresh();
    }
    new RollupPurge(run, tables, true).purgeErased();
  }

  /**
   * Fails if the rollup could not be refreshed after a load. This needs no server if the rollup is
   * already in the ledger.
   */
  void check() {
    run.table().requireSqlEngine("Rollup " + rollup.name());
    Optional<RollupState> mark = mark();
    if (mark.filter(found -> !found.definition().equals(text)).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The definition of rollup "
              + rollup.name()
              + " has changed.\n  Built from: "
              + Wording.printable(mark.get().definition())
              + "\n  Now:        "
              + Wording.printable(text)
              + "\nChange it back, or: "
              + rollup.rebuildCommand());
    }
    if (mark.isEmpty() && canAsk()) {
      if (!existing().isEmpty()) {
        throw new Failure(
            ErrorCode.CONFIG,
            "Rollup "
                + rollup.name()
                + " has tables that this ledger did not build.\nTo go on with them: "
                + rollup.rebuildCommand());
      }
      typed();
    }
  }

  /**
   * Returns whether Hive can compile the rollup. That needs a server and the database, and a dry
   * run neither starts the one nor creates the other.
   */
  boolean canAsk() {
    return !run.report().isDryRun()
        || (!tables.sql().isOffline() && tables.sql().database().location().isPresent());
  }

  /** Refreshes the rollup, with the types that it has over the table's present columns. */
  private void refresh() {
    run.table().definition().claim();
    check();
    RollupState state = mark().orElseGet(() -> record(RollupState.Need.TABLES, null));
    refresh.perform(state.inputs().equals(inputs()) ? state : record(state.need(), state.level()));
  }

  /** Returns false if the state table no longer has what an interrupted run prepared. */
  private boolean finishFiring() {
    RollupState state = mark().orElse(null);
    return state == null || state.firing() == null || refresh.finish(state, state.firing());
  }

  private boolean isBehind() {
    return RollupStatus.of(rollup, run.settings(), run.ledger()).behind();
  }

  /**
   * Makes the next refresh recompute every window. With the same definition, the panes are kept.
   */
  void renew(boolean anew) {
    Map<TableName, StoredTable> existing = existing();
    typed();
    Set<TableName> same =
        Maps.filterValues(existing, table -> tables.wasBuiltFrom(table, text)).keySet();
    if (!anew && same.contains(tables.state()) && resume()) {
      record(RollupState.Need.EVERY_WINDOW, mark().map(RollupState::level).orElse(null));
      return;
    }
    if (!anew
        && same.contains(tables.panes())
        && mark().filter(state -> state.level() == null).isEmpty()) {
      throw lossy(
          tables.state()
              + " is gone or damaged, so the panes in "
              + tables.panes()
              + " cannot go on. A rebuild would drop them, and emit every window again.");
    }
    EventHour cutoff = run.ledger().cutoffs().table();
    long frozen =
        anew || cutoff == null || !existing.containsKey(tables.result())
            ? 0
            : tables.countBefore(cutoff.start());
    if (frozen > 0) {
      throw lossy(
          tables.result()
              + " has "
              + Wording.count(frozen, "window")
              + " whose rows have expired, and a rebuild would lose them.");
    }
    record(RollupState.Need.TABLES, null);
  }

  /**
   * Emits any panes that are due before a rebuild, so that they are not mistaken for restatements.
   * Returns false if the state table is damaged.
   */
  private boolean resume() {
    if (tables.describe(tables.panes()).isPresent()) {
      tables.partitions(tables.panes()).stream()
          .map(Long::parseLong)
          .max(Comparator.naturalOrder())
          .ifPresent(run::numberAfter);
    }
    Optional<RollupState> mark = mark().filter(found -> found.definition().equals(text));
    send(
        tables.create(rollup.with(mark.map(RollupState::columns).orElse(typed().columns())), text));
    if (run.report().isDryRun() || mark.isEmpty()) {
      return true;
    }
    if (!finishFiring()) {
      return false;
    }
    if (run.ledger().matchesTable() && isBehind()) {
      refresh();
      run.numberAfter(run.stamp().number());
    }
    return true;
  }

  private Failure lossy(String loss) {
    return new Failure(
        ErrorCode.CONFIG,
        loss
            + "\nGive the rollup another name, or copy what you need and then: "
            + rollup.rebuildCommand()
            + " --anew");
  }

  /**
   * Records the rollup's state. Widening a column of the table may widen a measure. A measure whose
   * new type is not wider keeps its old type, because Hive cannot alter it.
   */
  @CanIgnoreReturnValue
  private RollupState record(RollupState.Need need, RollupState.@Nullable Progress level) {
    List<Column> columns = typed().columns();

    Optional<StoredTable> panes =
        need == RollupState.Need.TABLES ? Optional.empty() : tables.describe(tables.panes());
    if (panes.isPresent()) {
      columns = columns.stream().map(column -> widened(column, panes.get())).toList();
      send(tables.retype(rollup.with(columns), panes.get()));
    }
    RollupState state =
        new RollupState(
            text,
            inputs(),
            columns,
            typed().perRow(),
            need,
            level,
            null,
            need == RollupState.Need.TABLES
                ? run.ledger().erasures().count()
                : mark().map(RollupState::erasures).orElse(0));
    state.recordIn(run, rollup.name(), false);
    return state;
  }

  private static Column widened(Column column, StoredTable panes) {
    return Optional.ofNullable(panes.columns().get(column.name()))
        .map(ColumnType::parse)
        .filter(stored -> !stored.widensTo(column.type()))
        .map(stored -> new Column(column.name(), stored))
        .orElse(column);
  }

  private void send(List<String> statements) {
    try (Transaction transaction = run.fenceAndBegin()) {
      tables.publish(transaction, statements);
    }
  }

  /** Describes the rollup's existing tables. Fails if another table has one of their names. */
  private Map<TableName, StoredTable> existing() {
    Map<TableName, StoredTable> found = new HashMap<>();
    for (TableName name : tables.all()) {
      Optional<StoredTable> table = tables.describe(name);
      if (table.filter(other -> !tables.owns(other)).isPresent()) {
        throw new Failure(
            ErrorCode.CONFIG,
            "Rollup "
                + rollup.name()
                + " needs the name "
                + name
                + ", which another table has.\nRename the rollup.");
      }
      table.ifPresent(own -> found.put(name, own));
    }
    return found;
  }

  @CanIgnoreReturnValue
  private RollupProbe.Typed typed() {
    if (typed == null) {
      run.unlessDryRun(tables.sql().database()::createIfMissing);
      typed = RollupProbe.examine(rollup, tables);
    }
    return typed;
  }

  private String inputs() {
    return Checksum.of(run.table().shape().columns().toString());
  }

  private Optional<RollupState> mark() {
    return RollupLedger.stateOf(run.ledger(), rollup.name());
  }
}
