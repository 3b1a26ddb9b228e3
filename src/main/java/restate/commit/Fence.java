package restate.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Pause;
import restate.hive.HiveSession;
import restate.report.Progress;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.HiveTable;
import restate.table.Workspace;

/**
 * Keeps the statements of an old attempt from landing after those of a new one. An attempt posts
 * its Hive session here before it changes rows, and the next attempt ends any that is still posted.
 */
public final class Fence {
  private static final Logger LOG = LoggerFactory.getLogger(Fence.class);

  /** For a cancelled statement to finish moving the files that it had begun to move. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private final Location folder;
  private final Clock clock;

  /** The file's time is when the session's last statement was sent. */
  private record Posted(String instance, boolean locking, Duration timeout) {}

  public Fence(Workspace workspace) {
    this.folder = workspace.state().child("sessions");
    this.clock = workspace.clock();
  }

  public void post(String attempt, HiveTable target) {
    HiveSession session = target.session();
    key(attempt).createPrivate(session.handle());
    notice(attempt)
        .create(
            Json.bytes(
                new Posted(
                    session.instance(),
                    target.layout().ordersStatements(session),
                    session.timeout())));
  }

  /**
   * Sends a posted attempt's statements, each only while the run still has the lock. Answers the
   * rows that Hive says each wrote.
   */
  @CanIgnoreReturnValue
  public Map<String, Long> send(String attempt, Run run, String subject, List<String> statements) {
    Progress progress = run.workspace().progress();
    Map<String, Long> written = new HashMap<>();
    run.sendPositionIfDue();
    int sent = 0;
    for (String statement : statements) {
      progress.step(Progress.Step.PUBLISH, subject);
      progress.advance(sent++, statements.size());
      run.checkLock();
      notice(attempt).setModified(clock.millis());
      written.put(statement, run.target().session().execute(statement));
    }
    return written;
  }

  /** For an attempt whose statements are all known to be over. */
  public void withdraw(String attempt) {
    notice(attempt).deleteQuietly();
    key(attempt).deleteQuietly();
  }

  /** Returns when no earlier attempt can change the table any more. */
  public void endEarlierAttempts(Run run) {
    HiveTable target = run.target();
    List<FileEntry> files = folder.list();
    // Had the lock been lost before the listing, a session could be that of a later run.
    run.checkLock();
    for (FileEntry file : files) {
      if (file.name().endsWith(".json")) {
        Json.read(file.location(), Posted.class).ifPresent(old -> end(file, old, target));
      }
    }
    files.forEach(file -> file.location().deleteQuietly());
  }

  private void end(FileEntry notice, Posted old, HiveTable target) {
    HiveSession session = target.session();
    boolean gone = false;
    try {
      gone = session.endSession(key(notice.name().replace(".json", "")).read());
    } catch (Failure e) {
      LOG.debug("The old session's key is another user's", e);
    }
    if (old.locking() && target.layout().ordersStatements(session)) {
      // Hive itself makes our statements wait for one that is still running.
      return;
    }
    Duration wait = GRACE;
    if (!gone || !old.instance().equals(session.instance())) {
      Instant over = Instant.ofEpochMilli(notice.modified()).plus(old.timeout()).plus(GRACE);
      wait = Duration.between(clock.instant(), over);
      if (wait.compareTo(GRACE) > 0) {
        LOG.warn(
            "An interrupted run may still have a statement running on {}, and this server takes no"
                + " locks. Waiting until {}, when its hive.timeout is up.",
            old.instance(),
            over.truncatedTo(ChronoUnit.SECONDS));
      }
    }
    Pause.sleep(wait);
  }

  private Location notice(String attempt) {
    return folder.child(attempt + ".json");
  }

  private Location key(String attempt) {
    return folder.child(attempt + ".key");
  }
}
