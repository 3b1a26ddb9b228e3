package restate.command.adopt;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import restate.archive.PeriodRequest;
import restate.archive.RejectStore;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.commit.replace.PeriodReplacer;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.Source;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.ledger.PeriodSummary;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.table.OtherJobs;
import restate.table.StoredTable;
import restate.table.TableDefinition;
import restate.table.TableRowCounts;

/** Records the periods that Hive has and the ledger lacks. It replaces none of the table's rows. */
public final class Adopt {
  private final Run run;
  private final Ledger ledger;
  private final EventTable table;
  private final SourceSettings source;

  /**
   * The command's flags.
   *
   * @param since the first period that is not another job's
   * @param forced whether to go on although the table does not seem safe to load into
   */
  public record Request(boolean takeOver, Optional<PeriodId> since, boolean forced) {}

  Adopt(RunContext context) {
    this.run = context.run();
    this.ledger = run.ledger();
    this.table = context.table();
    this.source = run.settings().source();
  }

  public static RunSpec spec(boolean takeOver) {
    RunSpec spec = RunSpec.changingTable("adopt");
    return takeOver
        ? spec.claiming(ClaimPolicy.TAKE_OVER).finishingItself(Entry.ImportIntent.KIND)
        : spec.claiming(ClaimPolicy.REBUILD);
  }

  /** Adopts the table's periods. In a take-over, Hive also wins where it contradicts the ledger. */
  public static void perform(RunContext context, Request request) {
    TableDefinition<?> table = context.table().definition();
    Ledger ledger = context.run().ledger();
    if (table.stored().isEmpty() && ledger.binding().isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "There is no table " + table.settings().name() + " to adopt. To create it: restate load");
    }
    // A ledger that is new, or older than the table, learns from it whose the periods are.
    table
        .stored()
        .flatMap(StoredTable::since)
        .filter(first -> ledger.since().isEmpty() || table.lostPosition().isPresent())
        .filter(first -> !ledger.since().equals(Optional.of(first)))
        .ifPresent(first -> context.run().record(new Entry.Since(first)));
    Handover handover = Handover.of(context, request.forced());
    request.since().ifPresent(handover::beginAt);
    if (table.isUnadopted()) {
      OtherJobs.checkAllHavePeriods(table.settings(), table.survey());
      if (!context.table().shape().hasUsualKeys()) {
        handover.checkKeys();
      }
    }
    new Adopt(context).adopt(context, request.takeOver());
  }

  private void adopt(RunContext context, boolean takeOver) {
    Optional<LedgerPosition> lost = table.definition().lostPosition();
    boolean behind = takeOver && mayBeBehind();
    Reconciliation reconciliation =
        new Reconciliation(context, lost.map(LedgerPosition::at), behind);
    TableRowCounts found = new TableRowCounts(table.newScan(), ledger, Optional.empty());
    Set<PeriodId> inTable = periodsOf(found);
    lost.filter(any -> behind).ifPresent(position -> run.numberAfter(position.run()));
    claimWithSince(lost.isEmpty() && !behind);
    table.definition().stored().ifPresent(this::takeCutoff);
    if (ledger.maintenance().unfinished(Entry.ImportIntent.class).isPresent()) {
      run.report()
          .warn("An interrupted copy is given up, so its last periods may be short of rows.");
      run.record(new Entry.Finished(Entry.ImportIntent.KIND));
    }
    Set<PeriodId> periods = new TreeSet<>(inTable);
    if (behind) {
      List<String> landed = reconciliation.landingFileNames();
      context.extensions().in(Source.class).forEach(source -> source.checkTakeOver(ledger, landed));
    }
    // Unless the table is known to be ahead of the ledger, an interrupted change is assumed to be
    // the latest one, and is left for recovery to finish.
    if (behind && lost.isPresent()) {
      periods.addAll(ledger.periods(Optional.empty()));
    } else {
      ledger.unfinished().forEach(periods::remove);
    }
    periods.removeIf(period -> !takeOver && !reconciliation.lacksFiles(period));
    reconciliation.perform(periods, found::count);
    boolean agrees = reconciliation.refuseFilesThatWereLeftOut();
    if (behind && !agrees) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          "The ledger cannot change the table until it agrees with every period. Mend that, then: restate adopt --take-over");
    }
    if (behind || table.definition().lostPosition().isPresent()) {
      run.storePosition();
    }
    if (takeOver || lost.isPresent()) {
      run.unlessDryRun(() -> takeOver(context.files().rejects()));
    }
    List<PeriodId> gone = periodsMissingFrom(inTable);
    PeriodReplacer replacer = context.replacer();
    replacer.finishInterrupted();
    replacer.replaceWithoutYielding(gone, period -> Optional.of(reload(context.files(), period)));
  }

  private void takeOver(RejectStore rejects) {
    table.takeOver(run::fenceAndBegin, () -> withKnownRejects(rejects), rejects::forEach);
  }

  private List<PeriodId> periodsMissingFrom(Set<PeriodId> inTable) {
    return ledger.summaries().stream()
        .filter(period -> period.rows() > 0)
        .map(PeriodSummary::processTime)
        .filter(period -> !inTable.contains(period) && ledger.rows(period) > 0)
        .filter(period -> ledger.period(period).unfinished().isEmpty())
        .toList();
  }

  /** Returns the current versions that were read from files, and whose rejects are all at hand. */
  private List<Version> withKnownRejects(RejectStore store) {
    return ledger.periods(Optional.empty()).stream()
        .filter(ledger.cutoffs()::keepsRejectsOf)
        .flatMap(period -> ledger.period(period).current().stream())
        .filter(Version::canBeRebuilt)
        .filter(
            one ->
                one.rejects() == null
                    ? one.rejected() == 0
                    : store.holds(one.processTime(), one.rejects()))
        .toList();
  }

  /** Keeps out older copies of an up-to-date ledger, which would load the other job's periods. */
  private void claimWithSince(boolean upToDate) {
    Optional<PeriodId> before = table.definition().stored().flatMap(StoredTable::since);
    claim();
    if (upToDate && !before.equals(ledger.since())) {
      run.storePosition();
    }
  }

  /** Returns true if another ledger, or a newer copy of this one, may have changed the table. */
  private boolean mayBeBehind() {
    return ledger.binding().isPresent()
        && table.definition().stored().flatMap(StoredTable::owner).isPresent()
        && (!table.definition().hasPosition()
            || table.definition().lostPosition().isPresent()
            || ledger.isLegacy());
  }

  /** Returns the request that puts back a period which Hive has lost, as with a dropped table. */
  private PeriodRequest reload(PeriodFiles files, PeriodId period) {
    Version current = ledger.period(period).current().orElseThrow();
    if (!current.canBeRebuilt()) {
      throw new Refusal(
          "Neither the table nor the archive has its rows.\nIf you have its files: restate reprocess --process-time "
              + period
              + " --from DIR\nTo leave it without rows: restate reprocess --process-time "
              + period
              + " --empty");
    }
    return files.replay(current, Version.Kind.REPROCESS);
  }

  /**
   * Adopts the table's retention cut-off, so that rows which an earlier ledger expired do not come
   * back from files that are still in landing.
   */
  void takeCutoff(StoredTable table) {
    RetentionCutoffs stored = new RetentionCutoffs(table.cutoff().orElse(null), null, null);
    RetentionCutoffs cutoffs = ledger.cutoffs().raisedTo(stored);
    if (!cutoffs.equals(ledger.cutoffs())) {
      run.record(new Entry.ExpiryIntent(run.stamp(), cutoffs));
    }
  }

  void claim() {
    if (!table.definition().isClaimed()) {
      String verb = run.report().isDryRun() ? "would name" : "now names";
      run.report().note("The table " + verb + " this ledger as its owner.");
    }
    table.definition().claim();
  }

  Set<PeriodId> periodsOf(TableRowCounts rowCounts) {
    Set<PeriodId> periods = new TreeSet<>();
    Set<String> strange = new TreeSet<>();
    for (PeriodHour partition : rowCounts.partitions()) {
      try {
        periods.add(source.period().period(partition.period()));
      } catch (IllegalArgumentException e) {
        strange.add(partition.period());
      }
    }
    if (periods.isEmpty() && !strange.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The table's process times ("
              + Wording.some(strange)
              + ") are not periods of "
              + source.period()
              + ". Set source.period to match them.");
    }
    String reason =
        "It is not a period of "
            + source.period()
            + ", so its rows are not adopted, and a load could double them.\nIn the table, give them the process time of a period, or remove them. Then adopt again.";
    strange.forEach(name -> run.report().refused(Wording.printable(name), 0, new Refusal(reason)));
    return periods;
  }
}
