package restate.simulation;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import restate.error.Failure;

/**
 * Watches when the requests to an Iceberg catalog land: none after a later fence, and none twice.
 */
final class CommitOrder {
  static final String AFTER_FENCE = "A request has landed after a later fence";
  static final String TWICE = "A change has landed twice";
  static final String LAST_COMMIT = "restate.commit";

  private final Consumer<String> violation;
  private final Set<String> landed = new HashSet<>();
  private long ticks;

  /** No request may land whose sender last had the lock before this tick. */
  private long fenced;

  /** No fence can know of the requests from before this tick, until a take-over ends them. */
  private long withoutNotes;

  CommitOrder(Consumer<String> violation) {
    this.violation = violation;
  }

  void loseNotes() {
    withoutNotes = ++ticks;
  }

  void noteTakeOver() {
    fenced = Math.max(fenced, withoutNotes);
    withoutNotes = 0;
  }

  /** One process, and when it was last known to have the lock. */
  final class Client {
    private final SimulatedProcess process;
    private long hadLock;
    private boolean isFencing;

    Client(SimulatedProcess process) {
      this.process = process;
    }

    SimulatedProcess process() {
      return process;
    }

    boolean isFencing() {
      return isFencing;
    }

    void checkLock(Runnable check) {
      check.run();
      hadLock = ++ticks;
    }

    /** Runs a fence, which counts only if the process has the lock when it begins. */
    void fence(Runnable lockCheck, Runnable fence) {
      long begun = 0;
      try {
        checkLock(lockCheck);
        begun = hadLock;
      } catch (Failure e) {
        process.log("may fence without the lock");
      }
      isFencing = true;
      try {
        fence.run();
      } finally {
        isFencing = false;
      }
      fenced = Math.max(fenced, begun);
    }

    /** Returns the request with its checks. A table may be created late, as it has no rows yet. */
    Runnable send(TableIdentifier table, TableMetadata next, Runnable request) {
      long sent = hadLock;
      String tryId = next.properties().get(LAST_COMMIT);
      String action = tryId == null ? "creates " : isFencing ? "fences " : "commits to ";
      return () -> {
        request.run();
        process.log(action + table.name());
        if (tryId != null && sent < fenced && sent >= withoutNotes) {
          violation.accept(AFTER_FENCE);
        }
        if (tryId != null && !landed.add(tryId.substring(0, tryId.indexOf('-')))) {
          violation.accept(TWICE);
        }
      };
    }
  }
}
