package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.local.LocalHive;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.TestPipeline;

/** A server that refuses most SET keys, as Ranger does, and is in a zone that is not UTC. */
@Tag("clusters")
class RestrictedIT {
  private static final LocalHive HIVE =
      Servers.hive4(
          """
          hive.security.authorization.enabled=true
          hive.security.authorization.manager=org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdConfOnlyAuthorizerFactory
          hive.exec.max.dynamic.partitions.pernode=3
          hive.local.time.zone=America/Los_Angeles
          """,
          "-Duser.timezone=America/Los_Angeles");

  private final String url = HIVE.start().url().text();
  private final TestPipeline pipeline = TestPipeline.on(url);

  @AfterAll
  static void stop() {
    HIVE.stop();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet", "textfile"})
  void loadsWithoutTheRefusedSettingsAndWithinTheServersCap(String format) {
    pipeline.configure(TestPipeline.COLUMNS + "stored-as: " + format);
    List<Event> events = pipeline.land(0, Event.of(0, 10, 1, 2, 3, 4, 5));

    pipeline.ok("load");

    pipeline.expect(Map.of(0, events));
    assertThat(pipeline.run("doctor").exits(0).out())
        .contains("refuses to set", "hive.txn.ext.locking.enabled", "takes no locks");
  }

  @Test
  void refusedSettingOfTheUsersOwnIsAnError() {
    pipeline.configure(TestPipeline.COLUMNS + "hive: {settings: {hive.txn.manager: x}}");

    pipeline.run("query", "SELECT 1").exits(2).says("Hive refuses hive.txn.manager");
  }

  @Test
  void recoveryWaitsOutAStatementThatItCannotEnd() throws IOException {
    pipeline.configure(TestPipeline.COLUMNS + "hive: {timeout: 30s}");
    pipeline.land(0, Event.of(0, 6, 1, 2));
    try (FaultyProxy proxy = new FaultyProxy(url)) {
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");
      pipeline.with("RESTATE_URL", proxy.url()).run("load").exits(4);
      List<Event> fixed = pipeline.land(0, Event.of(0, 5, 1, 3));

      // At another address, this could be another instance, which does not know the old session.
      pipeline
          .with("RESTATE_URL", url)
          .start("reprocess", "--process-time", "2017011200")
          .end()
          .exits(0)
          .says("Waiting until");

      pipeline.expect(Map.of(0, fixed));
    }
  }
}
