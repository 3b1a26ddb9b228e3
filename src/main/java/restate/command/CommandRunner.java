package restate.command;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.command.load.Restatement;
import restate.commit.Run;
import restate.commit.lock.LockHolder;
import restate.commit.lock.WriterLock;
import restate.commit.replace.PeriodReplacer;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Follower;
import restate.extension.Reporter;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.Source;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.read.PeriodReader;
import restate.read.unique.KeyStore;
import restate.reconcile.RowArchiver;
import restate.reconcile.TableKeys;
import restate.report.Progress;
import restate.report.RunReport;
import restate.storage.Location;
import restate.storage.PrivateFolders;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.table.TableAccess;

/**
 * Runs a writing command on one table. It takes the lock, opens the ledger, finishes interrupted
 * maintenance, does the command's work, and then lets the extensions follow.
 */
public record CommandRunner(TableContext workspace, RunMode mode, Optional<String> reason) {
  /** Returns a runner for the same table with other settings. */
  public CommandRunner with(TableSettings settings) {
    return new CommandRunner(workspace.with(settings), mode, reason);
  }

  /** Does the work under the lock. A failure ends up in the report, beside what was done. */
  public RunReport run(RunSpec spec, Consumer<RunContext> work) {
    Instant started = workspace.clock().instant();
    RunReport report = mode.newReport();
    List<Reporter> reporters = workspace.extensions().in(Reporter.class);
    reporters.forEach(reporter -> reporter.emptyReport().forEach(report::put));
    LockHolder holder = LockHolder.here(spec.name(), started);
    try (WriterLock lock = mode.acquireLock(workspace, holder)) {
      Ledger ledger = mode.openLedger(workspace);
      EventTable table =
          workspace
              .catalog()
              .open(
                  new TableAccess(
                      workspace.folders(),
                      workspace.platform(),
                      ledger,
                      spec.claim(),
                      report,
                      lock::check,
                      !report.isDryRun()));
      Run run = new Run(holder, reason, lock, table, workspace.progress());
      PeriodReader.Stores stores = mode.stores(workspace, lock);
      try (table;
          KeyStore keys = stores.keys();
          PeriodFiles files =
              PeriodFiles.open(
                  workspace.folders(),
                  ledger,
                  stores.archive(),
                  stores.rejects(),
                  table::readSpec,
                  table::shape,
                  report,
                  workspace.progress());
          ScratchFolder scratch =
              new ScratchFolder(
                  run,
                  workspace
                      .folders()
                      .state()
                      .child("scratch/" + workspace.platform().randomId()))) {
        perform(spec, wire(spec, run, table, stores, files, scratch), work);
      } finally {
        report.leftUnfinished(ledger.unfinished());
      }
    } catch (Failure e) {
      report.stopped(e);
    }
    if (spec.usesHive() && !report.isDryRun()) {
      reporters.forEach(reporter -> reporter.afterRun(workspace, report, started));
    }
    return report;
  }

  private void perform(RunSpec spec, RunContext context, Consumer<RunContext> work) {
    Run run = context.run();
    run.afterEachIntent(
        () -> context.followers().forEach(follower -> follower.beforeChange(run.ledger())));
    run.afterEachLockGap(
        () -> {
          workspace.ledgers().check(run.ledger());
          open(spec, context);
        });
    run.unlessDryRun(() -> closeState(run.report()));
    workspace.ledgers().check(run.ledger());
    context.table().definition().checkIfMoved();
    try {
      open(spec, context);
      work.accept(context);
      if (spec.usesHive()) {
        guardPrivacy(spec, context);
        Restatement.perform(context);
      }
      run.ledger().writeCheckpointIfDue();
    } catch (Failure e) {
      run.report().stopped(e);
    }
    follow(spec, context);
    run.conclude(spec.usesHive());
  }

  private void closeState(RunReport report) {
    for (Location open : PrivateFolders.closeState(workspace.folders().state())) {
      report.warn(
          "Other users can read "
              + open
              + ", and this user cannot close it. As its owner, run restate load, or chmod o-rwx on it.");
    }
  }

  /** Does the recovery and checks that must precede the work, and follow each yield of the lock. */
  private static void open(RunSpec spec, RunContext context) {
    context
        .extensions()
        .in(Source.class)
        .forEach(source -> source.checkCommand(context.settings(), context.run().ledger(), spec));
    if (spec.effect() == RunSpec.Effect.LOADS_ROWS) {
      new PresentSettings(context.workspace().settings(), context.run().ledger()).checkMaskKey();
    }
    if (spec.usesHive()) {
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
      PrivacyGuard.checkAndRecord(
          context.run(), context.workspace().settings(), context.files().rejects(), spec.forced());
    }
  }

  /** Runs the followers, unless the ledger is the wrong one or a take-over has failed. */
  private static void follow(RunSpec spec, RunContext context) {
    RunReport report = context.run().report();
    if (report
        .failure()
        .filter(
            failure ->
                failure.code() == ErrorCode.WRONG_LEDGER || spec.claim() == ClaimPolicy.TAKE_OVER)
        .isPresent()) {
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

  private RunContext wire(
      RunSpec spec,
      Run run,
      EventTable table,
      PeriodReader.Stores stores,
      PeriodFiles files,
      ScratchFolder scratch) {

    Progress progress = workspace.progress();
    RunReport report = run.report();

    PeriodReader reader =
        new PeriodReader(
            workspace.settings(), progress, table::shape, stores, run.ledger(), report::warn);
    reader.deduplicator().findLostKeysIn(new TableKeys(table));
    RecoveredRows recovered =
        new RecoveredRows(
            run.ledger(),
            files.archive(),
            table::shape,
            workspace.settings().shaping().maskKey(),
            scratch::deleteLeftoversAndGet,
            report);
    PeriodReplacer replacer = new PeriodReplacer(new RowArchiver(run, files, reader, recovered));
    List<Follower> followers =
        workspace.extensions().all().stream()
            .flatMap(extension -> extension.newFollower(workspace).stream())
            .filter(follower -> spec.usesHive() || !follower.needsTable())
            .toList();
    return new RunContext(workspace, run, table, files, reader, recovered, replacer, followers);
  }
}
