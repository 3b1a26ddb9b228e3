package restate.table.hive.core;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.hive.client.HiveSession;

/**
 * Keeps an old attempt's statements from taking effect after those of a new one. An attempt
 * registers its Hive session in the state folder before it changes rows, and the next attempt ends
 * any session that is still registered.
 */
public record SessionFence(HiveTable table) {
  private static final Logger LOG = LoggerFactory.getLogger(SessionFence.class);

  /** How long a cancelled statement gets to finish moving the files that it had begun to move. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  /** A registered session. Its file's modification time is when its last statement was sent. */
  private record Registration(String instance, boolean locking, Duration timeout) {}

  void register(String attempt) {
    HiveSession session = table.session();
    FileWrites.createPrivate(handleFile(attempt), session.handle());
    Registration own = new Registration(session.instance(), ordersStatements(), session.timeout());
    registrationFile(attempt).create(Json.bytes(own));
  }

  /** Notes that the attempt is about to send a statement, whose timeout starts now. */
  void noteStatement(String attempt) {
    FileWrites.setModified(registrationFile(attempt), table.access().platform().clock().millis());
  }

  /** Removes the registration of an attempt whose statements are all known to have ended. */
  void unregister(String attempt) {
    registrationFile(attempt).deleteQuietly();
    handleFile(attempt).deleteQuietly();
  }

  /** Ends earlier attempts, and returns once none of them can change the table any more. */
  public void endEarlierAttempts() {
    List<FileEntry> files = table.access().listEarlier(folder());
    for (FileEntry file : files) {
      if (file.name().endsWith(".json")) {
        Json.read(file.location(), Registration.class).ifPresent(old -> endAndWait(file, old));
      }
    }
    files.forEach(file -> file.location().deleteQuietly());
  }

  private void endAndWait(FileEntry file, Registration old) {
    HiveSession session = table.session();
    boolean gone = false;
    try {
      gone = session.endSession(handleFile(file.name().replace(".json", "")).read());
    } catch (Failure e) {
      LOG.debug("The old session's handle is another user's", e);
    }
    if (old.locking() && ordersStatements()) {
      // Hive itself makes our statements wait for one that is still running.
      return;
    }
    Duration wait = GRACE;
    if (!gone || !old.instance().equals(session.instance())) {
      Instant over = Instant.ofEpochMilli(file.modified()).plus(old.timeout()).plus(GRACE);
      wait = Duration.between(table.access().platform().clock().instant(), over);
      if (wait.compareTo(GRACE) > 0) {
        LOG.warn(
            "An interrupted run may still have a statement running on {}, and this server takes no locks. Waiting until {}, when its hive.timeout is up.",
            old.instance(),
            over.truncatedTo(ChronoUnit.SECONDS));
      }
    }
    table.access().platform().sleep(wait);
  }

  /** Returns whether Hive makes this session's changes wait for those of another. */
  private boolean ordersStatements() {
    HiveSession session = table.session();
    return session.takesLocks() && (!table.isAcid() || session.isOn("hive.txn.xlock.mergeinsert"));
  }

  private Location registrationFile(String attempt) {
    return folder().child(attempt + ".json");
  }

  private Location handleFile(String attempt) {
    return folder().child(attempt + ".key");
  }

  private Location folder() {
    return table.access().folders().state().child("sessions");
  }
}
