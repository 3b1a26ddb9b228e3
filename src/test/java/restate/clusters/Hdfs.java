package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import restate.testing.SharedHive;
import restate.testing.TestFiles;

/** A real HDFS on loopback that checks permissions, laid out as a cluster's is. */
public final class Hdfs implements AutoCloseable {
  public final FileSystem superuser;
  private final MiniDFSCluster cluster;

  public Hdfs(Map<String, String> more) {
    Configuration settings = new Configuration();
    // Hive's compactor acts as the table's owner.
    settings.set("hadoop.proxyuser.hive.hosts", "*");
    settings.set("hadoop.proxyuser.hive.users", "*");
    more.forEach(settings::set);
    cluster =
        TestFiles.unchecked(
            () ->
                new MiniDFSCluster.Builder(settings, SharedHive.newFolder("hdfs-").toFile())
                    .build());
    superuser = TestFiles.unchecked(cluster::getFileSystem);
    folder("/tmp", "hdfs", "1777");
    folder("/warehouse", "hive", "755");
  }

  void folder(String path, String owner, String mode) {
    TestFiles.unchecked(
        () -> {
          superuser.mkdirs(new Path(path));
          superuser.setOwner(new Path(path), owner, owner);
          superuser.setPermission(new Path(path), new FsPermission(Short.parseShort(mode, 8)));
          return path;
        });
  }

  /** Returns the settings of a Hive 4 that keeps its tables and its scratch files here. */
  String hiveSettings() {
    return """
        fs.defaultFS=HDFS
        dfs.replication=1
        hive.metastore.warehouse.dir=HDFS/warehouse/managed
        hive.metastore.warehouse.external.dir=HDFS/warehouse/external
        hive.exec.scratchdir=HDFS/tmp/hive
        hive.user.install.directory=HDFS/tmp/hive-user
        tez.staging-dir=HDFS/tmp/tez
        yarn.app.mapreduce.am.staging-dir=/tmp/staging
        """
        .replace("HDFS", superuser.getUri().toString());
  }

  /**
   * Runs the {@code hdfs dfs} commands in a message as the superuser, and returns whether there
   * were any.
   */
  boolean runCommandsIn(String message) {
    List<String> commands =
        Pattern.compile("hdfs dfs (.*?)(?: &&|$)", Pattern.MULTILINE)
            .matcher(message)
            .results()
            .map(found -> found.group(1))
            .toList();
    for (String command : commands) {
      assertThat(
              TestFiles.unchecked(
                  () ->
                      new FsShell(superuser.getConf())
                          .run(command.replace("'", "").split(" ", -1))))
          .as(command)
          .isZero();
    }
    return !commands.isEmpty();
  }

  @Override
  public void close() {
    cluster.close();
  }
}
