package restate.read.yarn;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The map task. It is the only class of restate that shares a class path with the cluster's Hadoop,
 * and so it must use no other. It loads restate and all its libraries, Hadoop's client included, in
 * a class loader of their own. A task therefore runs the same code as the client on any cluster.
 */
final class TaskLauncher extends Mapper<LongWritable, Text, NullWritable, NullWritable> {
  /** The name of the unpacked runtime in a container's folder. */
  static final String RUNTIME = "restate-runtime";

  /** The setting that has the address of the job's folder. */
  static final String JOB_FOLDER = "restate.job.folder";

  @Override
  protected void map(LongWritable offset, Text task, Context context) throws IOException {
    // The container's class path comes last, as $HADOOP_CLASSPATH does on the client.
    List<URL> jars = new ArrayList<>();
    for (String entry :
        (RUNTIME + "/restate.jar:.:" + System.getProperty("java.class.path")).split(":", -1)) {
      jars.add(new File(entry).toURI().toURL());
    }
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Credentials credentials = user.getCredentials();
    credentials.mergeAll(context.getCredentials());
    DataOutputBuffer secrets = new DataOutputBuffer();
    credentials.write(secrets);
    ClassLoader own =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    ClassLoader outer = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(own);
    try {
      own.loadClass("restate.app.YarnTaskMain")
          .getMethod("run", String.class, int.class, String.class, byte[].class, Runnable.class)
          .invoke(
              null,
              context.getConfiguration().getRaw(JOB_FOLDER),
              Integer.parseInt(task.toString()),
              user.getUserName(),
              secrets.getData(),
              (Runnable) context::progress);
    } catch (ReflectiveOperationException e) {
      throw new IOException("The task of restate failed", e);
    } finally {
      Thread.currentThread().setContextClassLoader(outer);
    }
  }
}
