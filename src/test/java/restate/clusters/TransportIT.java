package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.local.LocalHive;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** TLS over both transports, with passwords that must show nowhere. */
@Tag("clusters")
class TransportIT {
  private static final String STORE_PASSWORD = "store-secret-4711";
  private static final Path STORE = SharedHive.newFolder("tls-").resolve("store.jks");
  private static final String TLS =
      "hive.server2.use.SSL=true\nhive.server2.keystore.path="
          + STORE
          + "\nhive.server2.keystore.password="
          + STORE_PASSWORD;
  private static final String TRUST =
      ";ssl=true;sslTrustStore=" + STORE + ";trustStorePassword=" + STORE_PASSWORD;
  private static final String HTTP =
      "hive.server2.transport.mode=http\nhive.server2.thrift.http.port={port}\n";
  private static final String BY_HTTP = ";transportMode=http;httpPath=cliservice";

  private LocalHive hive;

  @BeforeAll
  static void makeCertificate() {
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", STORE.toString()));
    keytool.addAll(
        Splitter.on(' ')
            .splitToList(
                "-genkeypair -keyalg RSA -storetype JKS -dname CN=localhost -ext san=dns:localhost,ip:127.0.0.1 -storepass "
                    + STORE_PASSWORD
                    + " -keypass "
                    + STORE_PASSWORD));
    new ChildProcess(STORE.getParent(), Map.of(), keytool).end().exits(0);
  }

  @AfterEach
  void stop() {
    hive.stop();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tls(boolean http) {
    hive = Servers.hive4((http ? HTTP : "") + TLS, "");
    String url = "jdbc:hive2://127.0.0.1:" + hive.start().port() + "/" + (http ? BY_HTTP : "");
    String password = TestFiles.read(hive.home().resolve("password"));
    TestPipeline pipeline = TestPipeline.on(url + TRUST).with("HIVE_PASSWORD", password);
    pipeline.configure(TestPipeline.COLUMNS + "hive: {user: etl, password-env: HIVE_PASSWORD}");

    Servers.loadAndReprocess(pipeline, password, STORE_PASSWORD);

    pipeline
        .with("RESTATE_URL", url + ";ssl=true")
        .start("query", "SELECT 1")
        .end()
        .exits(4)
        .says("trust store");
    CommandResult wrong =
        pipeline
            .with("RESTATE_URL", url + TRUST)
            .with("HIVE_PASSWORD", "wrong-secret")
            .start("query", "SELECT 1", "-v")
            .end();
    assertThat(wrong.exits(4).says("user and password").err())
        .doesNotContain("wrong-secret", STORE_PASSWORD);
  }

  @Test
  void httpDoesNotSendAnInsertAgainAfterACut() throws IOException {
    hive = Servers.hive4(HTTP, "");
    try (FaultyProxy proxy = new FaultyProxy(hive.start().url().text() + BY_HTTP)) {
      TestPipeline pipeline = TestPipeline.on(proxy.url());
      pipeline.land(0, Event.of(0, 6, 1, 2));
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");

      assertThat(pipeline.json("load").exits(4).errorCode()).isEqualTo("outcome-unknown");
      assertThat(proxy.inserts()).isEqualTo(1);
      List<Event> fixed = pipeline.land(0, Event.of(0, 5, 1, 3));
      pipeline.ok("reprocess", "--process-time", "2017011200");

      pipeline.expect(Map.of(0, fixed));
    }
  }
}
