package restate.extension.rollup;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.commit.Transactions;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Remainder;
import restate.hive.Quoting;
import restate.hive.Template;
import restate.ledger.Ledger;
import restate.model.ErasedValues;
import restate.model.TableName;
import restate.table.ErasedValuesTable;
import restate.table.HiveTable;
import restate.table.Workspace;

/**
 * Takes the rows whose key has an erased value out of a rollup's three tables. The refresh before
 * it has restated the live windows, but old panes, retractions and frozen windows still have the
 * key.
 */
record RollupPurge(
    Run run,
    Workspace workspace,
    HiveTable table,
    Transactions transactions,
    RollupSettings rollup) {

  /** Says what no purge reaches. */
  static List<Remainder> remains(TableSettings settings, Ledger ledger, String column) {
    List<Remainder> remains = new ArrayList<>();
    Set<String> removed =
        new TreeSet<>(
            ledger
                .state(RollupLedger.INSTANCE)
                .map(states -> states.byName().keySet())
                .orElse(Set.of()));
    Pattern mention = Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(column) + "(?!\\w)");
    for (RollupSettings rollup : RollupSettings.of(settings)) {
      removed.remove(rollup.name());
      rollup
          .measures()
          .forEach(
              (name, expression) -> {
                if (!rollup.by().contains(column)
                    && mention.matcher(expression).find()
                    && !expression.matches("(?i)\\s*count\\s*\\([^()]*\\)\\s*")) {
                  remains.add(
                      new Remainder(
                          "The measure "
                              + name
                              + " in the old panes and frozen windows of rollup "
                              + rollup.name(),
                          rollup.rebuildCommand() + " --anew"));
                }
              });
    }
    removed.forEach(
        name ->
            remains.add(
                new Remainder(
                    "The tables of rollup "
                        + name
                        + ", which is no longer in the configuration, if they still exist",
                    "you drop them")));
    return remains;
  }

  void perform() {
    int count = run.ledger().erasures().count();
    RollupState state =
        RollupLedger.stateOf(run.ledger(), rollup.name())
            .filter(found -> found.erasures() < count)
            .orElse(null);
    if (state == null) {
      return;
    }
    List<ErasedValues> keys =
        run.ledger().erasures().values().stream()
            .filter(values -> rollup.by().contains(values.column()) && !values.hashes().isEmpty())
            .toList();
    run.perform(() -> keys.forEach(this::purge));
    run.record(
        new RollupLedger.RollupEntry(
            run.allocateStamp(), rollup.name(), state.cleanedOf(count), !keys.isEmpty()));
  }

  private void purge(ErasedValues values) {
    RollupTables tables = new RollupTables(workspace.settings().name(), rollup);
    try (Transaction transaction = transactions.fenceAndBegin()) {
      ErasedValuesTable hashes = new ErasedValuesTable(workspace, table, values);
      transaction.onClose(hashes::close);
      purge(transaction, hashes, tables.result(), values.column(), "end_day");
      purge(transaction, hashes, tables.panes(), values.column(), "run");
      purge(
          transaction,
          hashes,
          tables.state(),
          "k" + rollup.by().indexOf(values.column()),
          "end_day");
    }
  }

  /** An overwrite leaves a partition alone if it has no row for it, so such a one is dropped. */
  private void purge(
      Transaction transaction,
      ErasedValuesTable hashes,
      TableName purged,
      String column,
      String key) {
    SortedMap<String, ErasedValuesTable.Count> counts = hashes.count(purged, column, key);
    if (counts.isEmpty()) {
      return;
    }
    Set<String> emptied =
        Maps.filterValues(counts, count -> count.erased() == count.rows()).keySet();
    List<String> statements =
        new ArrayList<>(RollupTables.dropPartitions(purged, key, List.copyOf(emptied)));
    for (List<String> some :
        Iterables.partition(
            Sets.difference(counts.keySet(), emptied), table.traits().partitionsPerInsert())) {
      statements.add(
          Template.named("rollup/purge")
              .with("purged", Quoting.name(purged))
              .with("key", key)
              .with("join", hashes.join(column))
              .with(
                  "partitions",
                  key.equals("run")
                      ? some.stream()
                          .map(number -> "" + Long.parseLong(number))
                          .collect(joining(", "))
                      : Quoting.list(some))
              .render());
    }
    transaction.publish("rollup " + rollup.name(), statements);
    if (!hashes.count(purged, column, key).isEmpty()) {
      throw new Failure(ErrorCode.COUNT_MISMATCH, purged + " still has rows to erase.");
    }
  }
}
