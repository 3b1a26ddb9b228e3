package restate.command.load;

import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.archive.privacy.FormerValues;
import restate.archive.privacy.TablePrivacy;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.Purgeable;
import restate.extension.RunContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PrivacyHistory;
import restate.ledger.Version;
import restate.model.FormerVersions;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;
import restate.model.TableName;
import restate.read.redelivery.SampleStore;
import restate.reconcile.ExposedPeriods;
import restate.reconcile.RowArchiver;
import restate.table.EventTable;

/**
 * Removes the clear values of masked and ignored fields, first from the table and then from the
 * followers' history. It need only have each period written again, since every write obeys the
 * table's rules.
 */
public final class Concealment implements FileSelector {
  private final Run run;
  private final Ledger ledger;

  private final EventTable table;
  private final PeriodFiles files;
  private final RowArchiver archiver;

  private Concealment(RunContext context) {
    this.run = context.run();
    this.ledger = run.ledger();

    this.table = context.table();
    this.files = context.files();
    this.archiver = context.rowArchiver();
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
    TablePrivacy privacy = privacy();
    for (Version.SourceFile file : current.files()) {
      privacy.checkCanConceal(period, file.name(), current.readSpecOf(file));
    }
    if (files.canReplay(current)) {
      return Optional.of(files.replay(current, Version.Kind.CONCEALMENT));
    }
    String otherwise =
        "It has clear values, and its rows are neither in the archive nor can they be copied out of the table exactly.";
    return Optional.of(archiver.copyWhole(period, Version.Kind.CONCEALMENT, otherwise));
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
    files.rejects().deleteFormer(ledger);
    SampleStore.of(files.archive()).forgetAll(period -> true);
    Optional<FormerVersions> versions = FormerValues.findVersions(ledger, run.settings());
    FormerValues values = versions.flatMap(FormerValues::of).orElse(null);
    if (values != null) {
      for (Purgeable copy : context.extensions().in(Purgeable.class)) {
        copy.purgeClear(context, values);
        copy.findClear(context.tableContext(), ledger, table, values).forEach(Concealment::fail);
      }
    }
    List<TableName> derived = context.extensions().ownTables(context.settings(), ledger);
    versions
        .flatMap(former -> table.oldFiles().removeReplaced(former, derived))
        .ifPresent(left -> fail(Discrepancy.of(left, Purgeable.REMEDY)));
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
    return TablePrivacy.of(ledger, run.settings());
  }
}
