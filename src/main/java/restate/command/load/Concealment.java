package restate.command.load;

import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.archive.privacy.FormerValues;
import restate.archive.privacy.TablePrivacy;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.Purgeable;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PrivacyHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;
import restate.reconcile.ArchiveComparison;
import restate.reconcile.ExposedPeriods;
import restate.reconcile.RowDump;
import restate.table.EventTable;
import restate.table.TableRowCounts;

/**
 * Removes the clear values of masked and ignored fields, first from the table and then from the
 * followers' history. It need only have each period written again, since every write obeys the
 * table's rules.
 */
public final class Concealment implements FileSelector {
  private final Run run;
  private final Ledger ledger;
  private final TableContext workspace;
  private final EventTable table;
  private final PeriodFiles files;
  private final RecoveredRows recovered;

  private Concealment(RunContext context) {
    this.run = context.run();
    this.ledger = run.ledger();
    this.workspace = context.workspace();
    this.table = context.table();
    this.files = context.files();
    this.recovered = context.recoveredRows();
  }

  /** The history is purged only once no period, in the range or outside it, has clear values. */
  public static void perform(RunContext context, Optional<PeriodRange> range) {
    Concealment pass = new Concealment(context);
    Run run = context.run();
    List<PeriodId> periods =
        pass.exposed(range).stream().filter(period -> !run.report().hasFailed(period)).toList();
    if (run.report().isDryRun()) {
      if (!periods.isEmpty()) {
        run.report().note("Would take the clear values out of " + Wording.some(periods) + ".");
      }
      return;
    }
    pass.noteAdoptedValues(periods);
    context.replacer().replace(periods, pass);
    if (isDue(run.ledger())) {
      Restatement.perform(context);
      if (run.report().canGoOn()
          && run.ledger().matchesTable()
          && pass.exposed(Optional.empty()).isEmpty()) {
        pass.purgeHistory(context);
      }
    }
  }

  /** Returns true if the table has gained a rule since it was last found clean. */
  public static boolean isDue(Ledger ledger) {
    return !PrivacyHistory.of(ledger).unpurged().equals(PrivacyRules.NONE);
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    if (!ledger.period(period).unfinished().isEmpty()) {
      return Optional.empty();
    }
    Version current = ledger.period(period).current().orElseThrow();
    current
        .files()
        .forEach(file -> privacy().checkCanConceal(period, file.name(), current.readSpecOf(file)));
    boolean isAtHand =
        current.canBeRebuilt()
            && current.files().stream().allMatch(file -> files.isAtHand(period, file));
    return Optional.of(
        isAtHand ? files.replay(current, Version.Kind.CONCEALMENT) : fromTable(period));
  }

  /** The archive lacks the period's rows, so they are copied out of Hive into a file. */
  private PeriodRequest fromTable(PeriodId period) {
    RowDump dump = new RowDump(table.newScan());
    PeriodRequest.Input rows =
        recovered.fetch(dump.scan().shape(), out -> dump.write(period, row -> true, out));
    ArchiveComparison comparison =
        new ArchiveComparison(
            workspace,
            ledger,
            table,
            new TableRowCounts(table.newScan(), Optional.of(new PeriodRange(period, period))));
    try {
      if (!comparison.givesTableRows(
          PeriodRequest.of(period, Version.Kind.CONCEALMENT, List.of(rows)))) {
        throw new Refusal(
            "It has clear values, and its rows are neither in the archive nor can they be copied out of Hive exactly.\nSupply its files: restate reprocess --process-time "
                + period
                + " --from DIR --missing drop");
      }
      return PeriodRequest.of(
          period,
          Version.Kind.CONCEALMENT,
          recovered.keep(period, rows, recovered.rowsOf(period, rows)).stream().toList());
    } finally {
      rows.copy().location().deleteQuietly();
    }
  }

  /** Rows that were adopted after the last purge have brought clear values in again. */
  private void noteAdoptedValues(List<PeriodId> periods) {
    Entry.Privacy last = PrivacyHistory.of(ledger);
    if (!last.unpurged().equals(last.rules())
        && periods.stream()
            .flatMap(period -> ledger.period(period).current().stream())
            .anyMatch(version -> version.kind() == Version.Kind.ADOPT)) {
      run.record(new Entry.Privacy(null, last.rules(), last.rules()));
    }
  }

  private void purgeHistory(RunContext context) {
    for (PeriodId period : files.rejects().folders().keySet()) {
      files
          .rejects()
          .deleteOthers(period, ledger.period(period).current().map(Version::rejects).orElse(null));
    }
    for (FormerValues values : FormerValues.of(ledger, workspace.settings()).stream().toList()) {
      for (Purgeable copy : context.extensions().in(Purgeable.class)) {
        copy.purgeClear(context, values);
        copy.findClear(context.tableContext(), ledger, table, values).forEach(Concealment::fail);
      }
      table
          .oldFiles()
          .removeReplaced(
              values.periods(), context.extensions().ownTables(context.settings(), ledger))
          .ifPresent(left -> fail(Discrepancy.of(left, Purgeable.REMEDY)));
    }
    run.record(new Entry.Privacy(null, PrivacyHistory.of(ledger).rules(), PrivacyRules.NONE));
  }

  private static void fail(Discrepancy left) {
    throw new Failure(
        ErrorCode.DIFFERENCE_FOUND,
        "The table is clean, but " + left.message() + ".\nNext: " + left.remedy());
  }

  private SortedSet<PeriodId> exposed(Optional<PeriodRange> range) {
    return new ExposedPeriods(privacy(), ledger, table).find(range);
  }

  private TablePrivacy privacy() {
    return TablePrivacy.of(ledger, workspace.settings());
  }
}
