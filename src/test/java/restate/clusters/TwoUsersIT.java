package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.local.LocalHive;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestPipeline;

/**
 * restate runs as etl, and HiveServer2 as hive without doAs, on an HDFS that checks permissions.
 */
@Tag("clusters")
class TwoUsersIT {
  private static Hdfs hdfs;
  private static LocalHive hive;

  private final TestPipeline pipeline = TestPipeline.on(hive.start().url().text()).as("etl");
  private final RemoteSite site = RemoteSite.in(hdfs.superuser, pipeline);
  private final String folder = "/sites/" + pipeline.table();

  @BeforeAll
  static void start() {
    hdfs = new Hdfs(Map.of());
    hive = Servers.hive4(hdfs.hiveSettings(), "-DHADOOP_USER_NAME=hive");
  }

  @AfterAll
  static void stop() {
    hive.stop();
    hdfs.close();
  }

  /** Only hive and the analysts may enter the warehouse. */
  @BeforeEach
  void layOut() throws IOException {
    hdfs.folder(folder + "/landing", "producer", "755");
    hdfs.folder(folder + "/warehouse", "hive", "750");
    hdfs.superuser.modifyAclEntries(
        site.path("warehouse"),
        AclEntry.parseAclSpec(
            "user:analyst:r-x,default:user:analyst:r-x,default:other::---", true));
    site.withWarehouse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"route: staged", "route: direct", "layout: acid"})
  void doctorsCommandsAreAllThatARouteNeeds(String way) throws Exception {
    site.configure(way + site.everyFeature());
    assertThat(grantWhatDoctorAsks()).isPositive();
    site.useEveryFeature(way, true);
    assertOnlyAnalystsRead();
    assertStateIsClosed();
  }

  @Test
  void doctorsCommandsAreAllThatTheFilesLayoutNeeds() throws Exception {
    site.configure(RemoteSite.OWN_FILES);
    assertThat(grantWhatDoctorAsks()).isPositive();
    site.mergeAndReplace("warehouse/events");
    assertOnlyAnalystsRead();
  }

  @Test
  void directRouteWithoutItsRightChangesNothingAndSaysHowToGrantIt() {
    hdfs.folder(folder + "/state", "etl", "755");
    List<Event> events = site.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    List<Event> fixed = site.configure("route: direct").land(0, Event.of(0, 4, 3));
    CommandResult denied =
        pipeline.run(RemoteSite.REPROCESS).exits(4).says("The user etl lacks", "hdfs dfs -setfacl");
    pipeline.expect(Map.of(0, events));
    for (int round = 0; round < 6 && hdfs.runCommandsIn(denied.err()); round++) {
      assertThat(denied.err()).doesNotContain("Unfinished");
      denied = pipeline.run(RemoteSite.REPROCESS);
    }
    denied.exits(0);
    pipeline.expect(Map.of(0, fixed));
  }

  @Test
  void stateThatHiveMayNotEnterIsFoundByDoctor() {
    hdfs.folder(folder + "/state", "etl", "700");
    assertThat(pipeline.run("doctor").exits(6).out())
        .contains("The user hive lacks", "user:hive:--x " + folder + "/state");
    grantWhatDoctorAsks();
    List<Event> events = site.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    pipeline.expect(Map.of(0, events));
  }

  /** Returns how many times doctor found a fault. */
  @CanIgnoreReturnValue
  private int grantWhatDoctorAsks() {
    for (int round = 0; round < 8; round++) {
      JsonNode checks = pipeline.json("doctor").json().get("checks");
      List<String> faults =
          checks
              .valueStream()
              .filter(check -> check.get("result").asText().equals("fault"))
              .map(check -> check.get("message").asText())
              .toList();
      if (faults.isEmpty()) {
        return round;
      }
      faults.forEach(
          fault -> {
            assertThat(hdfs.runCommandsIn(fault)).as(fault).isTrue();
          });
    }
    throw new AssertionError("doctor still finds faults");
  }

  private void assertStateIsClosed() throws Exception {
    FileSystem stranger =
        FileSystem.get(hdfs.superuser.getUri(), hdfs.superuser.getConf(), "stranger");
    assertThat(site.files("state/archive")).isNotEmpty();
    for (Path file : site.files("state")) {
      assertThatThrownBy(() -> stranger.access(file, FsAction.READ))
          .as("%s", file)
          .isInstanceOf(AccessControlException.class);
    }
  }

  private void assertOnlyAnalystsRead() throws Exception {
    // With the warehouse itself open, the table's own rights must keep a stranger out.
    hdfs.superuser.modifyAclEntries(
        site.path("warehouse"), AclEntry.parseAclSpec("user:stranger:r-x", true));
    FileSystem analyst =
        FileSystem.get(hdfs.superuser.getUri(), hdfs.superuser.getConf(), "analyst");
    FileSystem stranger =
        FileSystem.get(hdfs.superuser.getUri(), hdfs.superuser.getConf(), "stranger");
    for (Path file : site.files("warehouse/events")) {
      analyst.access(file, FsAction.READ);
      assertThatThrownBy(() -> stranger.access(file, FsAction.READ))
          .isInstanceOf(AccessControlException.class);
      assertThat(hdfs.superuser.getFileStatus(file).getPermission().getOtherAction())
          .isEqualTo(FsAction.NONE);
    }
  }
}
