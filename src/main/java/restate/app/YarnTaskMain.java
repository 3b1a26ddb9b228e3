package restate.app;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import restate.cli.Logging;
import restate.config.Address;
import restate.read.task.JobFolder;
import restate.read.yarn.JobDefinition;
import restate.storage.HadoopStorage;
import restate.storage.Storage;

/** The entry point of a task on YARN, which {@code TaskLauncher} calls by name. */
public final class YarnTaskMain {
  private YarnTaskMain() {}

  /** Makes one attempt at a job's task, as the user who has submitted it. */
  public static void run(String folder, int task, String user, byte[] secrets, Runnable alive)
      throws IOException {
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    Locale.setDefault(Locale.ROOT);
    Logging.start(System.err::println, true, false);
    Configuration.addDefaultResource("job.xml");
    Credentials credentials = new Credentials();
    credentials.readFields(new DataInputStream(new ByteArrayInputStream(secrets)));
    UserGroupInformation submitter = UserGroupInformation.createRemoteUser(user);
    submitter.addCredentials(credentials);
    UserGroupInformation.setLoginUser(submitter);
    Storage storage = new HadoopStorage(() -> {});
    new JobFolder(storage.open(Address.ofUri(folder)))
        .attempt(task, storage, JobDefinition.maskKey(credentials), alive);
  }
}
