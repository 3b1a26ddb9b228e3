package restate.commit.lock;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import restate.error.Wording;

/** The process that holds the lock. {@code by} is {@code user@host}. */
public record LockHolder(String command, String by, long pid, Instant since) {
  /** Returns a holder that describes this process. */
  public static LockHolder here(String command, Instant now) {
    return new LockHolder(
        command,
        System.getProperty("user.name") + "@" + host(),
        ProcessHandle.current().pid(),
        now.truncatedTo(ChronoUnit.SECONDS));
  }

  private static String host() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown-host";
    }
  }

  @Override
  public String toString() {
    return Wording.printable(
        "restate " + command + ", started " + since + " by " + by + " as process " + pid);
  }
}
