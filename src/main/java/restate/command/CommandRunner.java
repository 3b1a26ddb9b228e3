package restate.command;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.command.load.Restatement;
import restate.commit.Run;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.commit.lock.WriterLock;
import restate.commit.replace.PeriodReplacer;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Follower;
import restate.extension.Reporter;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.SettingsCheck;
import restate.extension.Source;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.PresentSettings;
import restate.platform.Platform;
import restate.read.PeriodReader;
import restate.read.unique.KeyStore;
import restate.read.yarn.YarnTaskRunner;
import restate.reconcile.RowArchiver;
import restate.reconcile.TableKeys;
import restate.report.RunReport;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.OpenFiles;
import restate.storage.PrivateFolders;
import restate.storage.TableFolders;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.table.TableAccess;

/**
 * Runs a writing command on one table. It takes the lock, opens the ledger, finishes interrupted
 * maintenance, does the command's work, and then lets the extensions follow.
 *
 * <p>A dry run takes the same path with no lock, and with a ledger, stores and a table that change
 * nothing.
 *
 * @param lockWait how long to wait for another run to end
 */
public record CommandRunner(
    TableContext tableContext, boolean dryRun, Duration lockWait, Optional<String> reason) {
  private static final Duration MOVE_AFTER = Duration.ofMinutes(10);

  /** Returns a runner for the same table with other settings. */
  public CommandRunner with(TableSettings settings) {
    return new CommandRunner(tableContext.with(settings), dryRun, lockWait, reason);
  }

  /** Returns a runner that records the reason in this form. */
  public CommandRunner mapReason(UnaryOperator<String> change) {
    return new CommandRunner(tableContext, dryRun, lockWait, reason.map(change));
  }

  /** Does the work under the lock. A failure ends up in the report, beside what was done. */
  public RunReport run(RunSpec spec, Consumer<RunContext> work) {
    Instant started = tableContext.clock().instant();
    RunReport report = new RunReport(dryRun);
    List<Reporter> reporters = tableContext.extensions().in(Reporter.class);
    reporters.forEach(reporter -> reporter.emptyReport().forEach(report::put));
    LockHolder holder = LockHolder.here(spec.name(), started);
    TableFolders folders = tableContext.folders();
    Platform platform = tableContext.platform();
    try (WriterLock lock =
        dryRun ? WriterLock.NONE : TableLock.acquire(folders.state(), holder, lockWait, platform)) {
      List<LedgerExtension<?>> parts = tableContext.extensions().ledgers();
      Location state = folders.state();
      Ledger ledger = dryRun ? Ledger.openReadOnly(state, parts) : Ledger.open(state, parts);
      TableAccess access =
          new TableAccess(folders, platform, ledger, spec.claim(), report, lock::check, !dryRun);
      try (EventTable table = tableContext.catalog().open(access)) {
        wire(spec, new Run(holder, reason, lock, table, tableContext.progress()), work);
      } finally {
        report.leftUnfinished(ledger.unfinished());
      }
    } catch (Failure e) {
      report.stopped(e);
    }
    if (!dryRun) {
      reporters.forEach(reporter -> reporter.afterRun(tableContext, spec, report, started));
    }
    return report;
  }

  /** Opens what the run reads and writes besides its table, and performs the work with that. */
  private void wire(RunSpec spec, Run run, Consumer<RunContext> work) {
    TableFolders folders = run.folders();
    EventTable table = run.table();
    Ledger ledger = run.ledger();
    RunReport report = run.report();
    PeriodReader.Stores stores = stores(run);
    try (KeyStore keys = stores.keys();
        PeriodFiles files =
            PeriodFiles.open(
                folders,
                ledger,
                stores.archive(),
                stores.rejects(),
                table::readSpec,
                table::shape,
                file -> mayLeaveLanding(file, spec, run),
                report,
                run.progress());
        ScratchFolder scratch = new ScratchFolder(run)) {
      PeriodReader reader =
          new PeriodReader(
              run.settings(), run.progress(), table::shape, stores, ledger, report::warn);
      reader.deduplicator().findLostKeysIn(new TableKeys(table));
      RecoveredRows recovered =
          new RecoveredRows(
              ledger,
              files.archive(),
              table::shape,
              run.settings().shaping().maskKey(),
              scratch::deleteLeftoversAndGet,
              report);
      PeriodReplacer replacer = new PeriodReplacer(new RowArchiver(run, files, reader, recovered));
      List<Follower> followers =
          tableContext.extensions().all().stream()
              .flatMap(extension -> extension.newFollower(tableContext).stream())
              .filter(follower -> spec.usesTable() || !follower.needsTable())
              .toList();
      perform(
          spec,
          new RunContext(tableContext, run, files, reader, recovered, replacer, followers),
          work);
    }
  }

  private PeriodReader.Stores stores(Run run) {
    TableFolders folders = run.folders();
    return dryRun
        ? PeriodReader.Stores.readOnly(folders.state(), folders::landing, Optional.empty())
        : PeriodReader.Stores.writable(
            folders.state(),
            folders::landing,
            YarnTaskRunner.of(folders, run.platform(), run.progress(), Optional.of(run::checkLock)),
            run.deleter());
  }

  private void perform(RunSpec spec, RunContext context, Consumer<RunContext> work) {
    Run run = context.run();
    run.afterEachIntent(
        () -> context.followers().forEach(follower -> follower.beforeChange(run.ledger())));
    run.afterEachLockGap(
        () -> {
          tableContext.ledgers().check(run.ledger());
          open(spec, context);
        });
    run.unlessDryRun(() -> closeState(run.report()));
    tableContext.ledgers().check(run.ledger());
    if (spec.effect() == RunSpec.Effect.LOADS_ROWS && spec.claim() == ClaimPolicy.USUAL) {
      new SettingsCheck(tableContext).beforeLoad(run.ledger());
    }
    context.table().definition().checkIfMoved();
    try {
      open(spec, context);
      work.accept(context);
      if (spec.usesTable()) {
        guardPrivacy(spec, context);
        Restatement.perform(context);
      }
      run.ledger().writeCheckpointIfDue();
    } catch (Failure e) {
      run.report().stopped(e);
    }
    follow(spec, context);
    run.conclude(spec.usesTable());
  }

  private void closeState(RunReport report) {
    for (Location open : PrivateFolders.closeState(tableContext.folders().state())) {
      report.warn(
          "Other users can read "
              + open
              + ", and this user cannot close it. As its owner, run restate load, or chmod o-rwx on it.");
    }
  }

  /** Does the recovery and checks that must precede the work, and follow each yield of the lock. */
  private static void open(RunSpec spec, RunContext context) {
    for (Source source : context.extensions().in(Source.class)) {
      source.checkCommand(context.settings(), context.run().ledger(), spec);
    }
    if (spec.effect() == RunSpec.Effect.LOADS_ROWS) {
      new PresentSettings(context.settings(), context.run().ledger()).checkMaskKey();
    }
    if (spec.usesTable()) {
      guardPrivacy(spec, context);
      MaintenanceRecovery.finish(context, spec.ownMaintenance());
    }
    if (spec.effect() == RunSpec.Effect.LOADS_ROWS) {
      context.followers().forEach(follower -> follower.beforeLoad(context));
    }
  }

  /** A table with an upstream has that table's rules, which its own settings need not name. */
  private static void guardPrivacy(RunSpec spec, RunContext context) {
    if (context.tableContext().upstream().isEmpty()) {
      PrivacyGuard.checkAndRecord(context.run(), context.files().rejects(), spec.forced());
    }
  }

  /** Runs the followers, unless the ledger is the wrong one or a take-over has failed. */
  private static void follow(RunSpec spec, RunContext context) {
    RunReport report = context.run().report();
    Failure failure = report.failure().orElse(null);
    if (failure != null
        && (failure.code() == ErrorCode.WRONG_LEDGER || spec.claim() == ClaimPolicy.TAKE_OVER)) {
      return;
    }
    context.run().checkLock();
    for (Follower follower : context.followers()) {
      try {
        follower.follow(context);
      } catch (Failure e) {
        report.stopped(e);
      }
    }
  }

  /**
   * A writer that has only paused would lose the rest of a file that is removed. So a recent file
   * stays if its writer could be unseen, or in a watcher, which meets most files between two
   * writes.
   */
  private static boolean mayLeaveLanding(FileEntry file, RunSpec spec, Run run) {
    // A file's time may be ahead of this machine's clock.
    long age = Math.abs(run.platform().clock().millis() - file.modified());
    return age >= MOVE_AFTER.toMillis()
        || (!spec.watching() && OpenFiles.canSeeWriters(file.location()));
  }
}
