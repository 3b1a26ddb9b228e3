package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.engines.ThriftMetastore;
import restate.error.Pause;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** An Iceberg table in a metastore that takes only Kerberos. */
@Tag("clusters")
class KerberosMetastoreIT {
  private static final Path FOLDER = SharedHive.newFolder("kdc-");
  private static final Path KEYTAB = FOLDER.resolve("etl.keytab");
  private static final Map<String, String> SASL =
      Map.of(
          "hive.metastore.sasl.enabled", "true",
          "hive.metastore.kerberos.principal", "hive/localhost@EXAMPLE.COM");

  private static MiniKdc kdc;
  private static ThriftMetastore metastore;

  private final TestPipeline pipeline =
      TestPipeline.onIceberg().with("KRB5_CONFIG", kdc.getKrb5conf().toString());

  @BeforeAll
  static void start() throws Exception {
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    kdc = new MiniKdc(settings, FOLDER.toFile());
    kdc.start();
    kdc.createPrincipal(FOLDER.resolve("hive.keytab").toFile(), "hive/localhost");
    kdc.createPrincipal(KEYTAB.toFile(), "etl");
    Path home = SharedHive.newFolder("metastore-");
    Servers.writeSite(home.resolve("conf/hive-site.xml"), SASL);
    Servers.writeSite(
        home.resolve("conf/core-site.xml"), Map.of("hadoop.security.authentication", "kerberos"));
    metastore =
        ThriftMetastore.empty(
            home,
            "-Djava.security.krb5.conf=" + kdc.getKrb5conf(),
            "-Dmetastore.kerberos.keytab.file=" + FOLDER.resolve("hive.keytab"));
  }

  @AfterAll
  static void stop() {
    metastore.close();
    kdc.stop();
  }

  @Test
  void keytabWithTheSitesFile() {
    Servers.writeSite(pipeline.path("conf/hive-site.xml"), SASL);
    pipeline.with("HADOOP_CONF_DIR", pipeline.path("conf").toString());
    configure("", "hive: {keytab: " + KEYTAB + ", principal: etl@EXAMPLE.COM}");

    pipeline.start("load").end().exits(0);
    pipeline.start("verify", "--deep").end().exits(0);
  }

  @Test
  void ticketCacheWithTheCatalogsKeys() throws Exception {
    Path tickets = pipeline.path("tickets");
    pipeline.with("KRB5CCNAME", tickets.toString());
    configure(", " + Joiner.on(", ").withKeyValueSeparator(": ").join(SASL), "");
    pipeline.start("load").end().exits(2).says("Kerberos login failed");

    KerberosIT.storeTicket(kdc, KEYTAB, tickets);

    pipeline.start("load").end().exits(0);
    pipeline.start("verify", "--deep").end().exits(0);
  }

  @Test
  void watcherRenewsAKeytabsTicketAndFindsALateKinit() throws Exception {
    Path shortLived =
        TestFiles.write(
            pipeline.path("krb5.conf"),
            TestFiles.read(kdc.getKrb5conf().toPath())
                .replace("[libdefaults]", "[libdefaults]\nticket_lifetime = 10s"));
    Servers.writeSite(pipeline.path("conf/hive-site.xml"), SASL);
    Servers.writeSite(
        pipeline.path("conf/core-site.xml"),
        Map.of("hadoop.kerberos.min.seconds.before.relogin", "1"));
    pipeline
        .with("KRB5_CONFIG", shortLived.toString())
        .with("KRB5CCNAME", pipeline.path("tickets").toString())
        .with("HADOOP_CONF_DIR", pipeline.path("conf").toString());
    configure("", "");
    String shared =
        TestFiles.read(pipeline.path("restate.yaml")).replace("landing: ", "landing: ../");
    TestFiles.write(
        pipeline.path("feeds/keytab.yaml"),
        shared + "hive: {keytab: " + KEYTAB + ", principal: etl@EXAMPLE.COM}");
    TestFiles.write(
        pipeline.path("feeds/cache.yaml"),
        shared.replace(pipeline.table(), "cached").replace("state: state", "state: other"));

    try (ChildProcess watcher = pipeline.start("load", "--watch", "--config", "feeds")) {
      watcher.awaitLog("Kerberos login failed");
      awaitLoads(watcher, 1);
      KerberosIT.storeTicket(kdc, KEYTAB, pipeline.path("tickets"));
      awaitLoads(watcher, 2);
      Pause.sleep(Duration.ofSeconds(11));
      pipeline.land(1, Event.of(1, 3, 1));
      awaitLoads(watcher, 4);
      watcher.signal("TERM");

      assertThat(watcher.end().exits(0).out()).doesNotContain("keytab.yaml): failed");
    }
  }

  private static void awaitLoads(ChildProcess watcher, int loads) {
    watcher.await(
        loads + " loads",
        () -> watcher.output().lines().filter(line -> line.startsWith("Run ")).count() == loads);
  }

  private void configure(String keys, String more) {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "iceberg: {catalog: {type: hive, uri: '"
            + metastore.uri()
            + "'"
            + keys
            + "}}\n"
            + more);
    pipeline.land(0, Event.of(0, 3, 1));
  }
}
