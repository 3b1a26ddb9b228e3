package restate.commit;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Follower;
import restate.input.archive.Archive;
import restate.input.archive.PeriodFiles;
import restate.input.archive.PeriodRequest;
import restate.input.archive.RejectStore;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.report.RunReport;
import restate.stage.PeriodReader;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.table.HiveTable;
import restate.table.Ownership;
import restate.table.Workspace;

/** One command that writes. It holds the lock, unless it is a preview, which changes nothing. */
public final class Run implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);

  private final Workspace workspace;
  private final LockHolder holder;
  private final Optional<TableLock> lock;
  private final Ledger ledger;
  private final Archive archive;
  private final RejectStore rejects;
  private final HiveTable target;
  private final RunReport report;
  private final Terms terms;
  private final Location scratch;
  private final List<Runnable> onSuccess = new ArrayList<>();
  private @Nullable RunStamp stamp;
  private long taken;
  private boolean positionDue;
  private boolean scratchUsed;

  /**
   * How a command is to be run.
   *
   * @param opening finishes and checks what must be before the work, and again after each gap in
   *     the lock
   */
  public record Terms(
      String command,
      boolean preview,
      Duration lockWait,
      HiveTable.ClaimPolicy claim,
      Consumer<Run> opening,
      List<Follower> followers) {}

  private Run(
      Workspace workspace,
      Terms terms,
      LockHolder holder,
      Optional<TableLock> lock,
      RunReport report) {
    this.workspace = workspace;
    this.holder = holder;
    this.lock = lock;
    this.ledger =
        terms.preview() ? Ledger.preview(workspace.state()) : Ledger.open(workspace.state());
    this.archive = new Archive(workspace.state(), terms.preview());
    this.rejects = new RejectStore(workspace.state(), terms.preview());
    this.target = new HiveTable(workspace, ledger, terms.claim(), terms.preview());
    this.report = report;
    this.terms = terms;
    this.scratch = workspace.state().child("scratch/" + UUID.randomUUID());
  }

  /** Does the work under the lock. A failure ends up in the report, beside what was done. */
  public static RunReport perform(Workspace workspace, Terms terms, Consumer<Run> work) {
    RunReport report = new RunReport(terms.preview());
    LockHolder holder = LockHolder.here(terms.command(), workspace.clock().instant());
    try (TableLock lock =
            terms.preview()
                ? null
                : TableLock.acquire(workspace.state(), holder, terms.lockWait());
        Run run = new Run(workspace, terms, holder, Optional.ofNullable(lock), report)) {
      Ownership.checkSettings(workspace.settings(), run.ledger);
      run.target.checkIfMoved();
      try {
        terms.opening().accept(run);
        work.accept(run);
        run.ledger.writeCheckpointIfDue();
      } catch (Failure e) {
        report.stopped(e);
      }
      run.follow();
      run.conclude();
    } catch (Failure e) {
      report.stopped(e);
    }
    return report;
  }

  public Workspace workspace() {
    return workspace;
  }

  public Ledger ledger() {
    return ledger;
  }

  public Archive archive() {
    return archive;
  }

  public PeriodFiles files() {
    return new PeriodFiles(workspace, archive, target, report, isDryRun());
  }

  public RejectStore rejects() {
    return rejects;
  }

  public PeriodReader reader() {
    return new PeriodReader(workspace, target.shape(), rejects, ledger, report::warn);
  }

  /** A folder for files that go when the run ends. */
  public Location scratch() {
    if (!scratchUsed && !isDryRun()) {
      List<FileEntry> left = scratch.parent().list();
      checkLock();
      left.forEach(old -> old.location().deleteQuietly());
    }
    scratchUsed = true;
    return scratch;
  }

  public HiveTable target() {
    return target;
  }

  public RunReport report() {
    return report;
  }

  public boolean isDryRun() {
    return lock.isEmpty();
  }

  /** Numbers the run, at its first change. */
  public RunStamp allocateStamp() {
    if (stamp == null) {
      stamp =
          new RunStamp(
              Math.max(ledger.lastRun(), taken) + 1, holder.command(), holder.since(), holder.by());
      report.numbered(stamp.number());
    }
    return stamp;
  }

  /** What it does from here on gets a number above this one, which another ledger has used. */
  public void numberAfter(long number) {
    taken = number;
    if (stamp != null && stamp.number() <= number) {
      stamp = null;
    }
  }

  /** Makes the table exist, name this ledger and have the configured columns. */
  public void claimTable() {
    target.databaseStatement().ifPresent(this::execute);
    if (isDryRun()) {
      target.claimStatements().forEach(report::planned);
    }
    target.claim();
  }

  /** Runs a statement that needs no fence. A dry run prints it. */
  public void execute(String statement) {
    if (isDryRun()) {
      report.planned(statement);
    } else {
      checkLock();
      target.session().execute(statement);
    }
  }

  /**
   * Has the table name the ledger's last entry, so that no older copy of the ledger can change it.
   */
  public void sendPosition() {
    execute(target.positionStatement());
    positionDue = false;
  }

  /** Before the statements that carry out what was recorded. */
  public void sendPositionIfDue() {
    if (positionDue) {
      sendPosition();
    }
  }

  /** Runs last, and only if the command is about to exit 0. */
  public void whenSucceeded(Runnable action) {
    onSuccess.add(action);
  }

  public void record(Entry entry) {
    checkLock();
    ledger.append(entry);
    if (entry instanceof Entry.Intent || entry instanceof Entry.MaintenanceIntent) {
      positionDue = true;
      if (!isDryRun()) {
        terms.followers().forEach(follower -> follower.beforeChange(ledger));
      }
    }
  }

  /** Replaces each period with what the planner orders for it. */
  public void replace(Collection<ProcessTime> periods, FileSelector planner) {
    new PeriodReplacer(this, planner, false).replace(periods);
  }

  /**
   * Finishes what interrupted runs began, from the archive. One that fails blocks no other. It
   * never gives way, so what the caller has seen before still holds.
   */
  public void finishInterrupted(Predicate<ProcessTime> which) {
    new PeriodReplacer(this, this::unfinishedOrder, true)
        .replace(ledger.unfinished().stream().filter(which).toList());
  }

  @Override
  public void close() {
    report.leftUnfinished(ledger.unfinished());
    if (scratchUsed) {
      scratch.deleteQuietly();
    }
    target.close();
  }

  /** Fails if another run has taken the lock from this one. */
  public void checkLock() {
    lock.ifPresent(TableLock::check);
  }

  /**
   * Lets a waiting run in between batches, and answers whether there was one. What follows that run
   * gets a new number, so numbers stay in order. What it left unfinished is finished first.
   */
  public boolean yieldLock() {
    if (lock.filter(TableLock::yieldToWaitingRun).isEmpty()) {
      return false;
    }
    Map<ProcessTime, List<PeriodChange>> unfinishedBefore =
        Maps.toMap(ledger.unfinished(), period -> List.copyOf(ledger.period(period).unfinished()));
    target.close();
    ledger.catchUp();
    if (stamp != null && stamp.number() != ledger.lastRun()) {
      stamp = null;
    }
    Ownership.checkSettings(workspace.settings(), ledger);
    terms.opening().accept(this);
    finishInterrupted(
        period -> !ledger.period(period).unfinished().equals(unfinishedBefore.get(period)));
    return true;
  }

  /** A command that changes the table does not succeed while the table may be short of rows. */
  private void conclude() {
    if (report.failure().isPresent()) {
      return;
    }
    if (terms.claim() != HiveTable.ClaimPolicy.NONE && !ledger.matchesTable()) {
      throw new Failure(
          ErrorCode.UNFINISHED,
          "An interrupted change is still unfinished, so the table may be short of rows.\nMend what stops it, then run the command again. See: restate status");
    }
    onSuccess.forEach(Runnable::run);
  }

  /** Nothing follows a ledger that does not agree with the table, or not yet. */
  private void follow() {
    if (report
        .failure()
        .filter(
            failure ->
                failure.code() == ErrorCode.WRONG_LEDGER
                    || terms.claim() == HiveTable.ClaimPolicy.TAKE_OVER)
        .isPresent()) {
      return;
    }
    for (Follower follower : terms.followers()) {
      checkLock();
      try {
        follower.follow(this);
      } catch (Failure e) {
        report.stopped(e);
      }
    }
  }

  public Optional<PeriodRequest> unfinishedOrder(ProcessTime period) {
    PeriodChange change = ledger.period(period).lastUnfinished().orElse(null);
    if (change == null) {
      return Optional.empty();
    }
    Version version = change.version();
    LOG.info("{} an interrupted change to {}.", isDryRun() ? "Would finish" : "Finishing", period);
    return Optional.of(
        new PeriodRequest(
            period,
            version.kind(),
            version.restores(),
            change.replace(),
            files().recorded(version),
            version,
            change.taken(),
            change.forgotten()));
  }
}
