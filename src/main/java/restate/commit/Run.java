package restate.commit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import restate.commit.lock.LockHolder;
import restate.commit.lock.WriterLock;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.ledger.RunStamp;
import restate.platform.Platform;
import restate.report.Progress;
import restate.report.RunReport;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.Compactor;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableChange;

/**
 * One writing command's hold on a table: its lock, its ledger, its number and its report. Every
 * ledger entry and every transaction goes through this class, which first checks the lock.
 */
public final class Run implements Compactor.Committer {
  private final LockHolder holder;
  private final Optional<String> reason;
  private final WriterLock lock;
  private final Ledger ledger;
  private final EventTable table;
  private final TableAccess access;
  private final RunReport report;
  private final Progress progress;
  private final List<Runnable> afterIntent = new ArrayList<>();
  private final List<Runnable> afterLockGap = new ArrayList<>();
  private final List<Runnable> onSuccess = new ArrayList<>();
  private @Nullable RunStamp stamp;
  private long numbersUsedElsewhere;
  private boolean positionDue;

  public Run(
      LockHolder holder,
      Optional<String> reason,
      WriterLock lock,
      EventTable table,
      Progress progress) {
    this.holder = holder;
    this.reason = reason;
    this.lock = lock;
    this.table = table;
    this.access = table.definition().access();
    this.ledger = access.ledger();
    this.report = access.report();
    this.progress = progress;
  }

  public Ledger ledger() {
    return ledger;
  }

  /** Returns the name of the command, as in {@code reprocess}. */
  public String command() {
    return holder.command();
  }

  public RunReport report() {
    return report;
  }

  public EventTable table() {
    return table;
  }

  public TableFolders folders() {
    return access.folders();
  }

  public TableSettings settings() {
    return folders().settings();
  }

  public Progress progress() {
    return progress;
  }

  public Platform platform() {
    return access.platform();
  }

  /** Begins a transaction, once no change of an earlier attempt can take effect. It may sleep. */
  @Override
  public Transaction fenceAndBegin() {
    fence();
    return new Transaction(platform().randomId(), this);
  }

  /** Returns once no change of an earlier attempt can take effect. It may sleep. */
  public void fence() {
    unlessDryRun(table::fence);
  }

  /** Tells the user which step has begun, unless this is a dry run. */
  public void step(Progress.Step step, String subject) {
    unlessDryRun(() -> progress.step(step, subject));
  }

  /** Returns the run's stamp. The first call gives the run its number. */
  @Override
  public RunStamp stamp() {
    if (stamp == null) {
      long number = Math.max(ledger.lastRun(), numbersUsedElsewhere) + 1;
      stamp = new RunStamp(number, command(), holder.since(), holder.by(), reason.orElse(null));
      report.numbered(number);
    }
    return stamp;
  }

  /** Gives the rest of the run a number above this one, which a lost ledger has already used. */
  public void numberAfter(long number) {
    numbersUsedElsewhere = number;
    if (stamp != null && stamp.number() <= number) {
      stamp = null;
    }
  }

  /** Fails if another run has taken the lock from this one. */
  public void checkLock() {
    lock.check();
  }

  /** Appends an entry to the ledger. */
  @Override
  public void record(Entry entry) {
    checkLock();
    ledger.append(entry);
    if (entry instanceof Entry.Intent || entry instanceof Entry.MaintenanceIntent) {
      positionDue = true;
      unlessDryRun(() -> afterIntent.forEach(Runnable::run));
    }
  }

  /** Runs a step that changes files, or that needs the changes before it to have been made. */
  public void unlessDryRun(Runnable step) {
    access.unlessDryRun(step);
  }

  /** Stores the position of the ledger's last entry in the table. */
  public void storePosition() {
    table.definition().setPosition(position());
    positionDue = false;
  }

  /** Deletes what earlier runs left in a folder. */
  public void deleteLeftovers(Location folder, Predicate<FileEntry> which) {
    unlessDryRun(() -> deleter().deleteQuietlyIn(folder, which));
  }

  /** Returns what deletes files under this run's lock. It does so in a dry run too. */
  public FencedDeleter deleter() {
    return access.deleter();
  }

  /** Adds an action that runs after each intent is recorded, before any row has changed. */
  public void afterEachIntent(Runnable action) {
    afterIntent.add(action);
  }

  /** Adds an action that runs whenever the run has regained the lock and read the ledger again. */
  public void afterEachLockGap(Runnable action) {
    afterLockGap.add(action);
  }

  /** Adds an action that runs last, and only if the command is about to exit 0. */
  public void whenSucceeded(Runnable action) {
    onSuccess.add(action);
  }

  /** Ends a run that has not failed so far, and fails it if the table may be missing rows. */
  public void conclude(boolean answersForTable) {
    if (report.failure().isPresent()) {
      return;
    }
    if (answersForTable && !(ledger.matchesTable() && ledger.settings().unchecked().isEmpty())) {
      throw new Failure(
          ErrorCode.UNFINISHED,
          "An interrupted change is still unfinished, so the table may be short of rows.\nMend what stops it, then run the command again. See: restate status");
    }
    onSuccess.forEach(Runnable::run);
  }

  /** Stores the position as a change of its own, so that a later attempt can fence it off. */
  public void publishPosition(String subject) {
    try (Transaction transaction = fenceAndBegin()) {
      positionDue = true;
      transaction.publish(subject, table.newPositionChange());
    }
  }

  /**
   * Lets a waiting run in, and returns whether there was one. If that run changed anything, the
   * rest of this one gets a new number, so that numbers stay in order.
   */
  public boolean yieldLock() {
    if (!lock.yieldToWaitingRun()) {
      return false;
    }
    table.close();
    ledger.catchUp();
    if (stamp != null && stamp.number() != ledger.lastRun()) {
      stamp = null;
    }
    afterLockGap.forEach(Runnable::run);
    return true;
  }

  /** Publishes a change, with the position if an intent has been recorded since the last. */
  void publish(String subject, TableChange change) {
    TableChange.Steps steps =
        (done, total) -> {
          step(Progress.Step.PUBLISH, subject);
          unlessDryRun(() -> progress.advance(done, total));
        };
    change.publish(positionDue ? Optional.of(position()) : Optional.empty(), steps);
    positionDue = false;
  }

  private LedgerPosition position() {
    return ledger.position(platform().clock().instant());
  }
}
