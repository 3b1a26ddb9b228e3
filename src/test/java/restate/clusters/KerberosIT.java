package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.kerby.kerberos.kerb.client.KrbClient;
import org.apache.kerby.kerberos.kerb.client.KrbConfig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.local.LocalHive;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

@Tag("clusters")
class KerberosIT {
  private static final Path FOLDER = SharedHive.newFolder("kdc-");
  private static final Path KEYTAB = FOLDER.resolve("etl.keytab");
  private static final String BY_KEYTAB =
      "hive: {keytab: " + KEYTAB + ", principal: etl@EXAMPLE.COM}";

  /** Tez wants its local folders to be owned by the server's principal. */
  private static final String SERVER_USER = System.getProperty("user.name");

  private static final String SERVER = SERVER_USER + "/localhost@EXAMPLE.COM";
  private static MiniKdc kdc;
  private static LocalHive hive;
  private static String url;

  private final TestPipeline pipeline =
      TestPipeline.on(url + ";principal=" + SERVER)
          .with("KRB5_CONFIG", kdc.getKrb5conf().toString())
          .with("KRB5CCNAME", FOLDER.resolve("no-tickets").toString());

  @BeforeAll
  static void start() throws Exception {

    kdc = new MiniKdc(MiniKdc.createConf(), FOLDER.toFile());
    kdc.start();
    kdc.createPrincipal(FOLDER.resolve("hive.keytab").toFile(), SERVER_USER + "/localhost");
    kdc.createPrincipal(KEYTAB.toFile(), "etl");
    hive =
        Servers.hive4(
            String.join(
                "\n",
                "hadoop.security.authentication=kerberos",
                "hive.server2.authentication=KERBEROS",
                "hive.server2.authentication.kerberos.principal=" + SERVER,
                "hive.server2.authentication.kerberos.keytab=" + FOLDER.resolve("hive.keytab"),
                "yarn.resourcemanager.principal=" + SERVER,
                "hadoop.proxyuser." + SERVER_USER + ".hosts=*",
                "hadoop.proxyuser." + SERVER_USER + ".users=*"),
            "-Djava.security.krb5.conf=" + kdc.getKrb5conf());
    url = "jdbc:hive2://localhost:" + hive.start().port() + "/default";
  }

  @AfterAll
  static void stop() {
    hive.stop();
    kdc.stop();
  }

  @Test
  void keytab() {
    Servers.loadAndReprocess(pipeline.configure(TestPipeline.COLUMNS + BY_KEYTAB));
  }

  @Test
  void tableWithoutAKeytabDoesNotRunUnderThatOfTheTableBefore() {
    pipeline.land(0, Event.of(0, 3, 1));
    for (String name : List.of("a", "b")) {
      TestFiles.write(
          pipeline.path("feeds/" + name + ".yaml"),
          "table: "
              + pipeline.table()
              + name
              + "\nlanding: ../landing\nstate: ../state-"
              + name
              + "\n"
              + TestPipeline.COLUMNS
              + (name.equals("a") ? BY_KEYTAB : ""));
    }
    CommandResult load =
        pipeline
            .start("load", "--config", "feeds", "--json")
            .end()
            .exits(4)
            .says("feeds/b.yaml", "Kerberos ticket or keytab");
    assertThat(load.json().at("/tables/0/periods/0/rows").asInt()).isEqualTo(3);
  }

  @Test
  void ticketCache() throws Exception {
    storeTicket(kdc, KEYTAB, pipeline.path("tickets"));

    Servers.loadAndReprocess(pipeline.with("KRB5CCNAME", pipeline.path("tickets").toString()));
  }

  /** As under Oozie, which fetches a token and leaves the job no ticket. */
  @Test
  void delegationTokenFile() throws IOException {
    List<String> command =
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "-Djava.security.krb5.conf=" + kdc.getKrb5conf(),
            "-cp",
            System.getProperty("java.class.path"),
            TokenFetcher.class.getName(),
            KEYTAB.toString(),
            url + ";principal=" + SERVER);
    String encoded = new ChildProcess(FOLDER, Map.of(), command).end().exits(0).out().strip();
    Token<?> token = new Token<>();
    token.decodeFromUrlString(encoded);
    Credentials credentials = new Credentials();
    credentials.addToken(new Text("HS2 Token"), token);
    try (DataOutputStream out =
        new DataOutputStream(Files.newOutputStream(pipeline.path("tokens")))) {
      credentials.writeTokenStorageToStream(out);
    }
    pipeline
        .with("RESTATE_URL", url + ";auth=delegationToken")
        .with("HADOOP_TOKEN_FILE_LOCATION", pipeline.path("tokens").toString());

    Servers.loadAndReprocess(pipeline, encoded);
  }

  @Test
  void missingTicketOrWrongKeytabSaysWhatToCheck() {
    pipeline.start("query", "SELECT 1").end().exits(4).says("Kerberos ticket or keytab");
    pipeline
        .configure(BY_KEYTAB.replace("etl@", "nobody@"))
        .start("query", "SELECT 1")
        .end()
        .exits(2)
        .says("Cannot log in as nobody");
  }

  /** Does what {@code kinit} does, for the user etl. */
  static void storeTicket(MiniKdc kdc, Path keytab, Path tickets) throws Exception {
    KrbConfig settings = new KrbConfig();
    settings.addKrb5Config(kdc.getKrb5conf());
    KrbClient kinit = new KrbClient(settings);
    kinit.setAllowUdp(false);
    kinit.setKdcTcpPort(kdc.getPort());
    kinit.init();
    kinit.storeTicket(kinit.requestTgt("etl@EXAMPLE.COM", keytab.toFile()), tickets.toFile());
  }
}
