package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.storage.HadoopStorage;
import restate.storage.Location;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Iceberg tables whose files, state or both are on a real HDFS. */
@Tag("clusters")
class IcebergOnHdfsIT {
  private static Hdfs hdfs;

  private final TestPipeline pipeline = TestPipeline.onIceberg();
  private final RemoteSite site = RemoteSite.in(hdfs.superuser, pipeline);

  @BeforeAll
  static void start() {
    hdfs = new Hdfs(Map.of());
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @Test
  void everythingOnHdfs() {
    site.configure(warehouseOnHdfs()).loadReprocessAndRollBack();
    pipeline.ok("verify", "--deep");
    assertThat(site.files("state/staging")).isEmpty();
  }

  @Test
  void stateOnHdfsAndTheTableOnADisk() {
    site.loadReprocessAndRollBack();
    pipeline.ok("verify", "--deep");
    assertThat(pipeline.dataFiles()).isNotEmpty();
    assertThat(site.files("state/staging")).isEmpty();
  }

  @Test
  void stateOnADiskAndTheTableOnHdfs() {
    pipeline.configure(
        TestPipeline.COLUMNS + "landing: " + site.path("landing") + "\n" + warehouseOnHdfs());
    site.loadReprocessAndRollBack();
    pipeline.ok("verify", "--deep");
    assertThat(site.files("warehouse")).anyMatch(file -> file.getName().endsWith(".parquet"));
    assertThat(TestFiles.files(pipeline.path("state/staging"))).isEmpty();
  }

  @Test
  void firstFilesGetTheRightsThatTheWarehousePassesOn() throws IOException {
    hdfs.superuser.mkdirs(site.path("warehouse"));
    hdfs.superuser.modifyAclEntries(
        site.path("warehouse"),
        AclEntry.parseAclSpec("user:trino:r-x,default:user:trino:r-x,default:other::---", true));
    site.configure(warehouseOnHdfs()).land(0, Event.of(0, 5, 1, 2));

    pipeline.ok("load");

    assertThat(site.files("warehouse"))
        .anyMatch(file -> file.getName().endsWith(".parquet"))
        .allMatch(file -> mayRead("trino", file))
        .allSatisfy(
            file ->
                assertThat(hdfs.superuser.getFileStatus(file).getPermission().toString())
                    .endsWith("---"));
  }

  private String warehouseOnHdfs() {
    return "iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:catalog.db', warehouse: '"
        + site.path("warehouse")
        + "'}}";
  }

  private static boolean mayRead(String user, Path file) {
    return UserGroupInformation.createRemoteUser(user)
        .doAs(
            (PrivilegedAction<Boolean>)
                () ->
                    new Location(
                                TestFiles.unchecked(
                                    () -> file.getFileSystem(HadoopStorage.settings())),
                                file)
                            .read()
                            .length
                        > 0);
  }
}
