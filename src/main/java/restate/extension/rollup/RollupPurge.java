package restate.extension.rollup;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.privacy.FormerValues;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.rollup.StoredValues.Place;
import restate.model.ErasedValues;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.SqlDatabase;
import restate.table.StoredTable;

/**
 * Takes values of one of the table's columns out of a rollup's three tables, where old panes,
 * retractions and frozen windows keep them after a refresh. A row whose key has such a value is
 * removed, and a measure that has one becomes null.
 *
 * @param tables those of a rollup that the configuration need not have
 * @param refreshed whether its live windows have just been computed from the table. What they hold
 *     then comes from rows that stay, as a sum that happens to equal an erased id does.
 */
record RollupPurge(Run run, RollupTables tables, boolean refreshed) {
  /** Purges the erased values, unless the ledger says that this has been done. */
  void purgeErased() {
    int count = run.ledger().erasures().count();
    RollupState state = RollupLedger.stateOf(run.ledger(), tables.name()).orElse(null);
    if (state == null || state.erasures() >= count) {
      return;
    }
    List<ErasedValues> held =
        run.ledger().erasures().values().stream()
            .filter(values -> !HoldingColumn.of(state, values.column()).isEmpty())
            .toList();
    for (ErasedValues values : held) {
      run.unlessDryRun(() -> purge(HoldingColumn.of(state, values.column()), values));
    }
    boolean holdsComputed = purgeComputed(state);
    state.cleanedOf(count).recordIn(run, tables.name(), holdsComputed || !held.isEmpty());
  }

  /**
   * Purges what was computed from erased values, and returns whether the rollup can hold any. Other
   * rows may share a result, such as an address's domain, which only the live windows can tell.
   */
  private boolean purgeComputed(RollupState state) {
    boolean holdsAny = false;
    for (ErasedValues values : run.ledger().erasures().values()) {
      for (String column : stored().computedFrom(Set.of(values.column()))) {
        List<HoldingColumn> holding =
            Lists.transform(HoldingColumn.of(state, column), HoldingColumn::shared);
        Predicate<String> unwanted =
            text ->
                hasValue(text, values)
                    || (refreshed
                        && values.computed().stream()
                            .anyMatch(
                                results ->
                                    results.column().equals(column) && results.contains(text)));
        holdsAny |= !holding.isEmpty();
        run.unlessDryRun(() -> purge(holding, unwanted, unwanted));
      }
    }
    return holdsAny;
  }

  /** Purges the erased values from a rollup that the ledger does not know, if there is one. */
  void purgeUnrecorded() {
    Optional<StoredTable> result = tables.describe(tables.result());
    Optional<StoredTable> state = tables.describe(tables.state()).filter(tables::owns);
    if (result.isPresent() && state.isPresent()) {
      for (ErasedValues values : run.ledger().erasures().values()) {
        purge(HoldingColumn.of(result.get(), state.get(), values.column()), values);
      }
    }
  }

  /** Purges the clear values of masked and ignored fields. */
  void purgeClear(FormerValues values) {
    RollupState state = RollupLedger.stateOf(run.ledger(), tables.name()).orElseThrow();
    for (String column : stored().clearColumns(state, values)) {
      // The entry comes first, because a run after a kill would find nothing to tell the exports.
      state.recordIn(run, tables.name(), true);
      for (HoldingColumn holding : stored().holdings(state, column, values)) {
        Predicate<String> isClear = stored().isClear(holding, column, values);
        purge(List.of(holding), isClear, isClear);
      }
    }
  }

  /**
   * Purges the unwanted values of one of the table's columns, and proves that none is left. Only
   * their hashes are sent to Hive. The caller records a {@code purged} entry, for the exports.
   *
   * @param isUnwanted tests one value of the column, as a key or {@code max(column)} holds it
   * @param hasUnwanted tests the text of any other measure that is made from the column
   */
  private void purge(
      List<HoldingColumn> columns, Predicate<String> isUnwanted, Predicate<String> hasUnwanted) {
    for (HoldingColumn holding : columns) {
      try (Transaction transaction = run.fenceAndBegin()) {
        List<Place> places = stored().places(holding);
        Predicate<String> unwanted = holding.whole() ? isUnwanted : hasUnwanted;
        List<String> last = List.of();
        List<String> found = stored().find(holding, places, unwanted);
        while (!found.isEmpty()) {
          if (Set.copyOf(last).contains(found.get(0))) {
            throw new Failure(
                ErrorCode.COUNT_MISMATCH,
                "Rollup "
                    + tables.name()
                    + " still has values to remove in "
                    + holding.name()
                    + ".");
          }
          ErasedValues values =
              ErasedValues.of(holding.name(), UUID.randomUUID().toString(), found);
          SqlDatabase.ValueHashes hashes = tables.sql().database().stage(values);
          transaction.onClose(hashes::close);
          for (Place place : places) {
            tables.publish(transaction, statements(hashes, place, holding.isKey()));
          }
          last = found;
          found = stored().find(holding, places, unwanted);
        }
      }
    }
  }

  private void purge(List<HoldingColumn> columns, ErasedValues values) {
    purge(columns, values::contains, text -> hasValue(text, values));
  }

  /** A measure may have changed the value's case, or have made a fraction of a whole number. */
  private static boolean hasValue(String text, ErasedValues values) {
    return Stream.of(
            text,
            text.toLowerCase(Locale.ROOT),
            text.toUpperCase(Locale.ROOT),
            text.replaceFirst("\\.0+$", ""))
        .distinct()
        .anyMatch(form -> values.occursIn(form, 0) || values.occursInName(form));
  }

  private StoredValues stored() {
    return new StoredValues(run.ledger(), tables, refreshed);
  }

  /** An overwrite leaves a partition alone if it has no row for it, so such a one is dropped. */
  private List<String> statements(
      SqlDatabase.ValueHashes hashes, Place place, boolean removesRows) {
    String key = place.partitionKey();
    SortedMap<String, SqlDatabase.ValueHashes.Count> counts =
        hashes.count(place.table(), place.column(), key);
    Set<String> emptied =
        Maps.filterValues(counts, count -> removesRows && count.erased() == count.rows()).keySet();
    List<String> statements =
        new ArrayList<>(RollupTables.dropPartitions(place.table(), key, List.copyOf(emptied)));
    String columns =
        place.description().columns().keySet().stream()
            .map(
                column ->
                    column.equals(place.column()) && !removesRows
                        ? "IF(restate_hash IS NULL, " + Quoting.name(column) + ", NULL)"
                        : Quoting.name(column))
            .collect(joining(", "));
    Set<String> rewritten = Sets.difference(counts.keySet(), emptied);
    int perInsert = tables.sql().database().partitionsPerInsert();
    for (List<String> some : Iterables.partition(rewritten, perInsert)) {
      String partitions =
          key.equals("run")
              ? some.stream().map(number -> "" + Long.parseLong(number)).collect(joining(", "))
              : Quoting.list(some);
      statements.add(
          Template.named("rollup/purge")
              .with("purged", Quoting.name(place.table()))
              .with("columns", columns)
              .with("key", key)
              .with("join", hashes.join(place.column()))
              .with("partitions", partitions)
              .with("kept", removesRows ? "restate_hash IS NULL" : "true")
              .render());
    }
    return statements;
  }
}
