package restate.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import restate.commit.lock.LockHolder;
import restate.commit.lock.WriterLock;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.RunStamp;
import restate.report.RunReport;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * One writing command's hold on a table: its lock, its ledger, its number and its report. Every
 * ledger entry and every statement goes through this class, which first checks the lock.
 */
public final class Run {
  private final LockHolder holder;
  private final Optional<String> reason;
  private final WriterLock lock;
  private final Ledger ledger;
  private final TableOperations operations;
  private final RunReport report;
  private final Clock clock;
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
      Ledger ledger,
      TableOperations operations,
      RunReport report,
      Clock clock) {
    this.holder = holder;
    this.reason = reason;
    this.lock = lock;
    this.ledger = ledger;
    this.operations = operations;
    this.report = report;
    this.clock = clock;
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

  public TableOperations operations() {
    return operations;
  }

  /** Returns the run's stamp. The first call gives the run its number. */
  public RunStamp allocateStamp() {
    if (stamp == null) {
      stamp =
          new RunStamp(
              Math.max(ledger.lastRun(), numbersUsedElsewhere) + 1,
              holder.command(),
              holder.since(),
              holder.by(),
              reason.orElse(null));
      report.numbered(stamp.number());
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
  public void record(Entry entry) {
    checkLock();
    ledger.append(entry);
    if (entry instanceof Entry.Intent || entry instanceof Entry.MaintenanceIntent) {
      positionDue = true;
      perform(() -> afterIntent.forEach(Runnable::run));
    }
  }

  /** Sends a statement. One that changes rows must go through a {@link Transaction} instead. */
  @CanIgnoreReturnValue
  public long execute(String statement) {
    checkLock();
    return operations.execute(statement);
  }

  /** Runs a step that a dry run leaves out: see {@link TableOperations#perform}. */
  public void perform(Runnable step) {
    operations.perform(step);
  }

  /**
   * Stores the position of the ledger's last entry in the table, so that no older copy of the
   * ledger can change the table.
   */
  public void sendPosition() {
    execute(operations.positionStatement(ledger.position(clock.instant())));
    positionDue = false;
  }

  /** Deletes what earlier runs left in a folder. */
  public void deleteLeftovers(Location folder, Predicate<FileEntry> which) {
    perform(() -> deleter().deleteQuietlyIn(folder, which));
  }

  /** Returns what deletes files under this run's lock. It does so in a dry run too. */
  public FencedDeleter deleter() {
    return new FencedDeleter(lock::check);
  }

  /** Lists a folder, and then checks the lock. So nothing in the list can be a later run's. */
  public List<FileEntry> listEarlier(Location folder) {
    List<FileEntry> found = folder.list();
    checkLock();
    return found;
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

  /** Makes the next transaction store the position first, as it does after an intent. */
  public void markPositionDue() {
    positionDue = true;
  }

  void sendPositionIfDue() {
    if (positionDue) {
      sendPosition();
    }
  }

  /**
   * Lets a waiting run in, and returns whether there was one. If that run changed anything, the
   * rest of this one gets a new number, so that numbers stay in order.
   */
  boolean yieldLock() {
    if (!lock.yieldToWaitingRun()) {
      return false;
    }
    operations.disconnect();
    ledger.catchUp();
    if (stamp != null && stamp.number() != ledger.lastRun()) {
      stamp = null;
    }
    afterLockGap.forEach(Runnable::run);
    return true;
  }
}
