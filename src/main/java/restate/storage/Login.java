package restate.storage;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import restate.config.HiveSettings;
import restate.error.ErrorCode;
import restate.error.Failure;

/** The Hadoop identity that storage and Hive share: a keytab, a ticket cache or a token file. */
public final class Login {
  private final HiveSettings settings;
  private boolean done;
  private boolean isKerberosRequired;

  /** Kept past a log-out, since Hadoop has connections and threads for each login that it makes. */
  private @Nullable UserGroupInformation user;

  public Login(HiveSettings settings) {
    this.settings = settings;
  }

  /** Returns whether restate's settings call for Kerberos, whatever Hadoop's own files say. */
  public boolean usesKerberos() {
    return isKerberosRequired
        || settings.keytab().isPresent()
        || settings.url().flatMap(url -> url.parameter("principal")).isPresent();
  }

  /**
   * Forgets who is logged in. Hadoop keeps one identity for a whole process, and each table has its
   * own.
   */
  public synchronized void logOut() {
    if (done && usesKerberos()) {
      UserGroupInformation.reset();
    }
    done = false;
  }

  /** Reads the ticket cache again, unless there is a keytab, a token or no login so far. */
  public synchronized void refreshTicket() {
    UserGroupInformation last = user;
    if (last == null || last.isFromKeytab()) {
      return;
    }
    ensure();
    try {
      if (last.hasKerberosCredentials()) {
        last.reloginFromTicketCache();
      } else if (UserGroupInformation.isSecurityEnabled() && last.getTokens().isEmpty()) {
        UserGroupInformation.reset();
        user = null;
        done = false;
      }
    } catch (IOException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Cannot read the Kerberos ticket again: "
              + Failure.reason(e).strip()
              + ".\nRun kinit, or set hive.keytab.",
          e);
    }
  }

  /** Logs in on the first call. Later calls renew a keytab's ticket when it is about to expire. */
  public synchronized void ensure() {
    try {
      if (!done && usesKerberos()) {
        Configuration hadoop = new Configuration();
        hadoop.set("hadoop.security.authentication", "kerberos");
        UserGroupInformation.setConfiguration(hadoop);
        if (user == null && settings.keytab().isPresent()) {
          HiveSettings.Keytab keytab = settings.keytab().get();
          UserGroupInformation.loginUserFromKeytab(keytab.principal(), keytab.file().toString());
        }
      }
      if (!done && user != null) {
        UserGroupInformation.setLoginUser(user);
      }
      done = true;
      user = UserGroupInformation.getLoginUser();
      user.checkTGTAndReloginFromKeytab();
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Cannot log in"
              + settings.keytab().map(k -> " as " + k.principal() + " from " + k.file()).orElse("")
              + ": "
              + Failure.reason(e).strip()
              + ".\nCheck the keytab (klist -k), $KRB5_CONFIG and $HADOOP_TOKEN_FILE_LOCATION.",
          e);
    }
  }

  /** Does the same for a server that takes only Kerberos, whatever Hadoop's own files say. */
  public synchronized void ensureKerberos() {
    if (!usesKerberos() && !UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.reset();
      isKerberosRequired = true;
      user = null;
      done = false;
    }
    ensure();
  }
}
