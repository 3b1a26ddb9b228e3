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
    TestPipeline site = TestPipeline.on(url + TRUST).with("HIVE_PASSWORD", password);
    site.configure(TestPipeline.COLUMNS + "hive: {user: etl, password-env: HIVE_PASSWORD}");

    Servers.loadAndReprocess(site, password, STORE_PASSWORD);

    site.with("RESTATE_URL", url + ";ssl=true")
        .start("query", "SELECT 1")
        .end()
        .exits(4)
        .says("trust store");
    CommandResult wrong =
        site.with("RESTATE_URL", url + TRUST)
            .with("HIVE_PASSWORD", "wrong-secret")
            .start("query", "SELECT 1", "-v")
            .end();
    assertThat(wrong.exits(4).says("user and password").err())
        .doesNotContain("wrong-secret", STORE_PASSWORD);
  }

  @Test
  void httpDoesNotSendAnInsertAgainAfterACut() throws IOException {
    hive = Servers.hive4(HTTP, "");
    try (FaultyProxy wire = new FaultyProxy(hive.start().url().text() + BY_HTTP)) {
      TestPipeline site = TestPipeline.on(wire.url());
      site.land(0, Event.of(0, 6, 1, 2));
      wire.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");

      assertThat(site.json("load").exits(4).errorCode()).isEqualTo("outcome-unknown");
      assertThat(wire.inserts()).isEqualTo(1);
      List<Event> fixed = site.land(0, Event.of(0, 5, 1, 3));
      site.ok("reprocess", "--process-time", "2017011200");

      site.expect(Map.of(0, fixed));
    }
  }
}
