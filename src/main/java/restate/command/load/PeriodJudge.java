package restate.command.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import restate.commit.Run;
import restate.config.CountOrShare;
import restate.config.Expectations;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Duplicates;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.ChangeFields;
import restate.model.Column;
import restate.model.PeriodId;
import restate.model.ReadSpec;

/** Judges a period that has been read, by {@code expect} and by the columns that it has lost. */
final class PeriodJudge {
  /** Shares of fewer rows than this are mostly chance, so they are not judged. */
  private static final int FEWEST_ROWS = 10;

  private static final int NEARLY_ALL_PERCENT = 95;
  private static final int PERIODS_LOOKED_BACK = 3;
  private static final int PERIODS_AMONG_DELETES = 24;
  private static final int PERIODS_SEARCHED = 100;

  private final Run run;
  private final Ledger ledger;
  private final Expectations expect;
  private final ChangeChecks changes;
  private final boolean forced;
  private final NavigableMap<PeriodId, Version> approved = new TreeMap<>();

  PeriodJudge(RunContext context, boolean forced) {
    this.run = context.run();
    this.ledger = run.ledger();
    this.expect = run.settings().shaping().expect();
    this.changes = new ChangeChecks(run, context.files(), context.reader());
    this.forced = forced;
  }

  /** Warns of what is doubtful, and throws a {@link Refusal} if an expectation fails. */
  void judge(Version next, String command) {
    Optional<Version> current = ledger.period(next.processTime()).current();
    List<String> failed = new ArrayList<>(changes.findings(next));
    Consumer<String> warn =
        finding -> run.report().warn("Period " + next.processTime() + " " + finding + ".");
    current.ifPresent(old -> checkShrink(old, next, failed, warn));
    // A straggler makes a small period no smaller.
    if (!next.kind().isAddition()) {
      checkSize(next, failed, warn);
    }
    List<String> emptied = checkNulls(next, current, failed);
    if (!failed.isEmpty() && !forced) {
      throw new Refusal(
          failed.stream().map(finding -> "It " + finding + ".\n").collect(joining())
              + "If that is right: restate "
              + command
              + " --process-time "
              + next.processTime()
              + " --force --reason TEXT");
    }
    failed.forEach(finding -> warn.accept(finding + ", which only --force lets through"));
    emptied.forEach(column -> run.record(new Entry.NullsAccepted(column)));
    approved.put(next.processTime(), next);
  }

  private void checkShrink(Version old, Version next, List<String> failed, Consumer<String> warn) {
    long before = old.arrivalCount();
    long lost = before - next.arrivalCount();
    String finding = "loses " + Wording.number(lost) + " of its " + Wording.count(before, "row");
    CountOrShare limit = expect.maxShrink().orElse(null);
    if (limit != null && lost > limit.allowed(before)) {
      failed.add(finding + "; expect.max-shrink is " + limit);
    } else if (limit == null && 2 * lost > before) {
      warn.accept(finding + ", which is over half; expect.max-shrink would refuse that");
    }
  }

  private void checkSize(Version next, List<String> failed, Consumer<String> warn) {
    long size = next.arrivalCount();
    Optional<Long> usual =
        new UsualRows(run.settings().source().period(), this::rowsOf).of(next.processTime());
    String finding =
        "has "
            + Wording.count(size, "row")
            + usual.map(count -> ", where " + Wording.number(count) + " is usual").orElse("");
    long rows = usual.orElse(0L);
    CountOrShare limit = expect.minRows().orElse(null);
    if (limit != null && size < limit.required(rows)) {
      failed.add(finding + "; expect.min-rows is " + limit);
    } else if (limit == null && rows >= FEWEST_ROWS && 4 * size < rows) {
      warn.accept(finding + "; expect.min-rows would refuse that");
    }
  }

  /**
   * Returns the columns that have no limit of their own, and that have turned from filled to null.
   */
  private List<String> checkNulls(Version next, Optional<Version> current, List<String> failed) {
    List<String> emptied = new ArrayList<>();
    Supplier<List<Version>> before =
        Suppliers.memoize(() -> predecessors(next.processTime(), current));
    Supplier<Long> deletes = Suppliers.memoize(() -> changes.countDeletes(next));
    for (Map.Entry<String, Long> nulls :
        Objects.requireNonNullElse(next.nulls(), Map.<String, Long>of()).entrySet()) {
      String column = nulls.getKey();
      String finding =
          "has no "
              + Wording.printable(column)
              + " in "
              + Wording.number(nulls.getValue())
              + " of its "
              + Wording.count(
                  isUnstored(column, next) ? next.rows() + next.duplicateCount() : next.rows(),
                  "row");
      CountOrShare wanted = expect.notNull().get(column);
      if (wanted != null && next.rows() - nulls.getValue() < wanted.required(next.rows())) {
        failed.add(finding + "; expect.not-null is " + wanted);
      } else if (wanted == null
          && isNearlyAll(nulls.getValue() - deletesAmong(column, next), rowsAround(column, next))
          && !ledger.settings().mayBeNull(column)
          && !isAdded(column)
          && wasNearlyAlwaysFilled(column, before.get())
          && !isNullByOperation(column, nulls.getValue(), next, deletes)) {
        failed.add(
            finding
                + (column.contains(".")
                    ? ", and that field was nearly always filled before. If it has a new name, append that to the struct's type"
                    : ", and that column was nearly always filled before. If its field has a new name, add that to the column's from"));
        emptied.add(column);
      } else if (wanted == null
          && isNearlyAll(nulls.getValue(), next.rows())
          && isUnseenPartitionSource(column, before)) {
        failed.add(
            finding
                + ", and the table is partitioned by that column, so a query that filters on it would miss them. Fill it from a field of the files, or compute it with sql");
        emptied.add(column);
      }
    }
    return emptied;
  }

  /** Among change records, a delete may have only a key, and an insert has no former row. */
  private boolean isNullByOperation(String path, long nulls, Version next, Supplier<Long> deletes) {
    ReadSpec readSpec = run.table().readSpec();
    if (ChangeFields.areReadBy(readSpec)
        && readSpec.mapping().pathsOf(path).stream().anyMatch(ChangeFields::isInFormerImage)) {
      return true;
    }
    long rows = rowsAround(path, next);
    // The rows that lack the whole struct around a field are not among these.
    long keysOnly = Math.max(0, deletes.get() - Math.max(0, next.rows() - rows));
    return keysOnly > 0 && !isNearlyAll(nulls - keysOnly, rows - keysOnly);
  }

  /** The fields of added columns may come and go. If one is renamed, its new name gets a column. */
  private boolean isAdded(String path) {
    ReadSpec readSpec = run.table().readSpec();
    return !run.table().definition().added().all().isEmpty()
        && !isIn(readSpec.asDeclared().columns(), path);
  }

  private static boolean isIn(List<Column> columns, String path) {
    return columns.stream()
        .anyMatch(
            column ->
                path.equals(column.name())
                    || (path.startsWith(column.name() + ".")
                        && isIn(
                            column.type().parts(), path.substring(column.name().length() + 1))));
  }

  /** Another job may have computed a partition's column, such as a day, that no file has. */
  private boolean isUnseenPartitionSource(String column, Supplier<List<Version>> before) {
    return !ledger.settings().mayBeNull(column)
        && run.settings().partitionBy().filter(keys -> keys.names().contains(column)).isEmpty()
        && run.table()
            .definition()
            .stored()
            .filter(table -> table.partitionSources().contains(column))
            .isPresent()
        && before.get().stream().limit(PERIODS_LOOKED_BACK).allMatch(old -> old.nulls() == null);
  }

  /** Passes over gaps, so that a run of refused periods does not end in one that is let through. */
  private List<Version> predecessors(PeriodId period, Optional<Version> current) {
    if (current.filter(PeriodJudge::isLargeEnough).isPresent()) {
      return List.of(current.get());
    }
    NavigableSet<PeriodId> earlier = new TreeSet<>(approved.headMap(period).keySet());
    ledger.periods(Optional.empty()).headSet(period, false).descendingSet().stream()
        .limit(PERIODS_SEARCHED)
        .forEach(earlier::add);
    return earlier.descendingSet().stream()
        .map(one -> Optional.ofNullable(approved.get(one)).or(() -> ledger.period(one).current()))
        .flatMap(Optional::stream)
        .filter(PeriodJudge::isLargeEnough)
        .limit(changes.hasOperations() ? PERIODS_AMONG_DELETES : PERIODS_LOOKED_BACK)
        .toList();
  }

  private static boolean isLargeEnough(Version version) {
    return version.rows() >= FEWEST_ROWS;
  }

  /** Deletes that lack the column do not count, and a period of nothing else is passed over. */
  private boolean wasNearlyAlwaysFilled(String path, List<Version> before) {
    // Counting deletes reads a period again, which a column that is always null must not cause.
    if (before.stream()
        .allMatch(
            old ->
                !countsNulls(path, old)
                    || isNearlyAll(
                        rowsAround(path, old) - filled(path, old), rowsAround(path, old)))) {
      return false;
    }
    int judged = 0;
    for (int at = 0; at < before.size() && judged < PERIODS_LOOKED_BACK; at++) {
      Version old = before.get(at);
      if (!countsNulls(path, old)) {
        return false;
      }
      long rows = rowsAround(path, old);
      long deletes =
          isNearlyAll(filled(path, old), rows) ? 0 : changes.countDeletesWithout(path, old);
      if (isNearlyAll(filled(path, old), rows - deletes)) {
        judged++;
      } else if (deletes == 0 || rows - deletes >= FEWEST_ROWS) {
        return false;
      }
    }
    return judged > 0;
  }

  /** A struct's field has a count, even of 0, in each version that counted it. */
  private static boolean countsNulls(String path, Version version) {
    Map<String, Long> nulls = version.nulls();
    return nulls != null
        && (path.contains(".")
            ? nulls.containsKey(path)
            : version.readSpecs().stream().allMatch(readSpec -> readSpec.names().contains(path)));
  }

  private static long filled(String path, Version version) {
    return rowsAround(path, version)
        + deletesAmong(path, version)
        - requireNonNull(version.nulls()).getOrDefault(path, 0L);
  }

  /** Returns the rows in which a column or a field could be filled: those with its structs. */
  private static long rowsAround(String path, Version version) {
    if (isUnstored(path, version)) {
      return version.rows() + version.duplicateCount() - deletesAmong(path, version);
    }
    return version.rows()
        - requireNonNull(version.nulls()).entrySet().stream()
            .filter(nulls -> path.startsWith(nulls.getKey() + "."))
            .mapToLong(Map.Entry::getValue)
            .sum();
  }

  private static boolean isUnstored(String column, Version version) {
    return version.readSpecs().stream().anyMatch(spec -> !spec.mapping().isStored(column));
  }

  /**
   * An unstored column's nulls are counted before {@code unique}, and a delete may have only a key.
   */
  private static long deletesAmong(String column, Version version) {
    Duplicates duplicates = version.duplicates();
    return duplicates != null && isUnstored(column, version) ? duplicates.deletes() : 0;
  }

  private static boolean isNearlyAll(long part, long rows) {
    return rows >= FEWEST_ROWS && 100 * part >= NEARLY_ALL_PERCENT * rows;
  }

  /** Periods of the same batch count too, so that a backfill is judged as hourly loads would be. */
  private Optional<Long> rowsOf(PeriodId period) {
    Version version = approved.get(period);
    if (version != null) {
      return Optional.of(version.arrivalCount());
    }
    boolean keepsLast = run.settings().shaping().keepsLast();
    return ledger
        .summary(period)
        .filter(summary -> !summary.isWithdrawn())
        .map(
            summary -> summary.rows() + summary.expired() + (keepsLast ? summary.duplicates() : 0));
  }
}
