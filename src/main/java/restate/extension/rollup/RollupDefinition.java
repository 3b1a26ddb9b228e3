package restate.extension.rollup;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.TableName;
import restate.storage.Checksum;
import restate.table.EventTable;
import restate.table.hive.HiveEventTable;
import restate.table.hive.client.TableDescription;

/**
 * Records a rollup's definition in the ledger, once Hive accepts it and its table names are free.
 */
final class RollupDefinition {
  private final Run run;
  private final EventTable hiveTable;
  private final TableSettings settings;
  private final RollupRefresh refresh;
  private final RollupSettings rollup;
  private final RollupTables tables;
  private final String text;
  private RollupProbe.@Nullable Typed typed;

  RollupDefinition(
      Run run,
      EventTable hiveTable,
      TableSettings settings,
      RollupSettings rollup,
      RollupRefresh refresh) {
    this.run = run;
    this.hiveTable = hiveTable;
    this.settings = settings;
    this.refresh = refresh;
    this.rollup = rollup;
    this.tables = new RollupTables(settings.name(), rollup);
    this.text = rollup.definition(settings.eventTime());
  }

  RollupRefresh refresh() {
    return refresh;
  }

  /**
   * Fails if the rollup could not be refreshed after a load. This needs no server if the rollup is
   * already in the ledger.
   */
  void check() {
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
        || (!HiveEventTable.hive(hiveTable).isOffline()
            && HiveEventTable.hive(hiveTable).catalog().hasDatabase(tables.table()));
  }

  /** Returns the rollup's state, with the types that it has over the table's current columns. */
  RollupState establish() {
    check();
    Optional<RollupState> mark = mark();
    if (mark.isEmpty()) {
      return record(RollupState.Need.TABLES, null);
    }
    return mark.get().inputs().equals(inputs())
        ? mark.get()
        : record(mark.get().need(), mark.get().level());
  }

  /**
   * Makes the next refresh recompute every window. With the same definition, the panes are kept.
   */
  void renew(boolean anew) {
    Map<TableName, TableDescription> existing = existing();
    typed();
    Set<TableName> same =
        Maps.filterValues(existing, table -> tables.wasBuiltFrom(table, Checksum.of(text)))
            .keySet();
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
            : tables.countBefore(HiveEventTable.hive(hiveTable).session(), cutoff.start());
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
    if (HiveEventTable.hive(hiveTable).describe(tables.panes()).isPresent()) {
      tables.partitions(HiveEventTable.hive(hiveTable).session(), tables.panes()).stream()
          .map(Long::parseLong)
          .max(Comparator.naturalOrder())
          .ifPresent(run::numberAfter);
    }
    Optional<RollupState> mark = mark().filter(found -> found.definition().equals(text));
    send(
        tables.create(
            mark.map(RollupState::columns).orElse(typed().columns()),
            HiveEventTable.hive(hiveTable).traits().wantsExternal(),
            Checksum.of(text)));
    if (run.report().isDryRun() || mark.isEmpty()) {
      return true;
    }

    RollupState.Firing firing = mark.get().firing();
    if (firing != null && !refresh.finish(mark.get(), firing)) {
      return false;
    }
    if (run.ledger().matchesTable() && RollupStatus.of(rollup, settings, run.ledger()).behind()) {
      hiveTable.definition().claim();
      refresh.perform(establish());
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

    Optional<TableDescription> panes =
        need == RollupState.Need.TABLES
            ? Optional.empty()
            : HiveEventTable.hive(hiveTable).describe(tables.panes());
    if (panes.isPresent()) {
      columns =
          columns.stream()
              .map(
                  column ->
                      Optional.ofNullable(panes.get().columns().get(column.name()))
                          .map(ColumnType::parse)
                          .filter(stored -> !stored.widensTo(column.type()))
                          .map(stored -> new Column(column.name(), stored))
                          .orElse(column))
              .toList();
      send(tables.retype(columns, panes.get()));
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
    run.record(new RollupLedger.RollupEntry(run.stamp(), rollup.name(), state));
    return state;
  }

  private void send(List<String> statements) {
    try (Transaction transaction = run.fenceAndBegin()) {
      transaction.publish(
          "rollup " + rollup.name(), hiveTable.requireSqlEngine("A rollup").newChange(statements));
    }
  }

  /** Describes the rollup's existing tables. Fails if another table has one of their names. */
  private Map<TableName, TableDescription> existing() {
    Map<TableName, TableDescription> found = new HashMap<>();
    for (TableName name : tables.all()) {
      Optional<TableDescription> table = HiveEventTable.hive(hiveTable).describe(name);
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
      run.unlessDryRun(() -> HiveEventTable.hive(hiveTable).createDatabaseIfMissing());
      typed =
          RollupProbe.examine(HiveEventTable.hive(hiveTable).session(), tables, hiveTable.shape());
    }
    return typed;
  }

  private String inputs() {
    return Checksum.of(hiveTable.shape().columns().toString());
  }

  private Optional<RollupState> mark() {
    return RollupLedger.stateOf(run.ledger(), rollup.name());
  }
}
