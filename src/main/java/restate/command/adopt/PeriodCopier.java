package restate.command.adopt;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import restate.commit.Run;
import restate.config.ReplaceMode;
import restate.datafile.staging.PeriodWriter;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.PeriodChange;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowSink;
import restate.read.partition.EventHourPartitioner;
import restate.read.partition.ReadRules;
import restate.report.Progress;
import restate.rows.compare.RowChecksums;
import restate.rows.compare.RowHasher;
import restate.table.EventTable;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.TableRowCounts;
import restate.table.TableScan;

/**
 * Stages another table's rows as a load stages those of files, so any kind of table can be filled
 * from any other.
 *
 * @param floor the first event hour that both tables keep, if either has expired any
 */
record PeriodCopier(
    Run run, TableRowCounts source, TableRowCounts present, Optional<EventHour> floor) {
  /** A guess that only decides whether a period's partitions get staged files of their own. */
  private static final long BYTES_PER_ROW = 100;

  /** Returns false for an hour that has expired in either table, which stays as it is here. */
  boolean isCopied(PeriodHour hour) {
    return hour.hour()
        .map(new RetentionCutoffs(floor.orElse(null), null, null)::keeps)
        .orElse(true);
  }

  /** Returns where this table may have rows of these periods. */
  Set<PeriodHour> hoursOf(List<String> periods) {
    return Sets.filter(present.partitions(), hour -> periods.contains(hour.period()));
  }

  /** Returns the periods whose rows here are not those that a copy would give. */
  Set<PeriodId> differing(List<String> periods) {
    RowHasher hasher = RowHasher.byHour(run.table().shape());
    Set<PeriodId> differing = new TreeSet<>();
    RowChecksums<PeriodId> own = new RowChecksums<>();
    RowChecksums<PeriodId> theirs = new RowChecksums<>();
    try {
      read(present, periods, this::isCopied, period -> hasher.into(own.of(period)));
      read(source, periods, this::isCopied, period -> hasher.into(theirs.of(period)));
      differing.addAll(own.differingFrom(theirs));
    } catch (Refusal refusal) {
      // The copy refuses the period that is at fault.
      periods.forEach(period -> differing.add(new PeriodId(period)));
    }
    return differing;
  }

  /**
   * Stages the rows that the version counts. Those of the hours that only this table still keeps
   * are its own.
   *
   * @param before this table's counts of the period
   */
  PeriodReplacement stage(Version version, SortedMap<PeriodHour, Long> before, Replacement change) {
    PeriodId period = version.processTime();
    List<String> name = List.of(period.digits());
    EventTable table = run.table();
    run.step(Progress.Step.READ, period.digits());
    ReadRules rules =
        new ReadRules(
            period,
            Instant.EPOCH,
            table.shape(),
            Integer.MAX_VALUE,
            run.ledger().cutoffs().table(),
            0);
    try (PeriodWriter writer = change.files().begin(period, version.rows() * BYTES_PER_ROW)) {
      EventHourPartitioner rows = new EventHourPartitioner(rules, writer, reject -> {});
      run.report().truncatedTimes(read(source, name, this::isCopied, any -> rows));
      if (!before.keySet().stream().allMatch(this::isCopied)) {
        read(present, name, hour -> !isCopied(hour), any -> rows);
      }
      checkCounts(version, rows.hours());
      writer.finish();
    }
    SortedSet<Partition> partitions =
        table.isPartitionedByPeriod() && !hoursOf(name).isEmpty()
            ? table.newScan().partitions(Optional.of(period))
            : new TreeSet<>();
    PeriodChange next = new PeriodChange(version, ReplaceMode.OVERWRITE, List.of(), List.of());
    PeriodReplacement replacement = PeriodReplacement.of(next, partitions, before, run.ledger());
    change.checkReplaceable(replacement);
    return replacement;
  }

  /** Passes on rows in this table's shape, and returns how many of their times lost digits. */
  @CanIgnoreReturnValue
  private long read(
      TableRowCounts table,
      List<String> periods,
      Predicate<PeriodHour> chosen,
      Function<PeriodId, RowSink> sinks) {
    if (table.partitions().stream().noneMatch(hour -> periods.contains(hour.period()))) {
      return 0;
    }
    TableScan scan = table.scan(periods);
    RowConversion conversion = new RowConversion(scan.shape(), run.table().shape());
    scan.read(
        periods,
        hour -> {
          RowSink sink = sinks.apply(new PeriodId(hour.period()));
          return chosen.test(hour) ? rows -> sink.rows(conversion.convert(rows)) : rows -> {};
        });
    return conversion.truncatedTimes();
  }

  private void checkCounts(Version version, SortedMap<EventHour, Long> read) {
    PeriodId period = version.processTime();
    List<String> differences =
        PeriodHour.differences(
            PeriodHour.rows(period, Maps.filterKeys(read, run.ledger().cutoffs()::keeps)),
            PeriodHour.rows(period, version.hours()));
    if (!differences.isEmpty()) {
      throw new Refusal(
          "The rows that were read are not those that were counted: "
              + Wording.some(differences)
              + ".\nSee that nothing writes to either table, then run the command again.");
    }
  }
}
