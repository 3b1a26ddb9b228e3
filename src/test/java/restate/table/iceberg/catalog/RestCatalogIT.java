package restate.table.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.IcebergSite;
import restate.testing.RestCatalogServer;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Commands on a table in Iceberg's own REST catalog. */
class RestCatalogIT {
  private static final String COMMIT = "add-snapshot";

  private final RestCatalogServer server = new RestCatalogServer();
  private final TestPipeline pipeline = server.pipeline();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void loadsReprocessesAndRollsBackWithATokenWhateverClassesAreNamed() {
    server.requireToken("the-bearer-token");
    server.override(
        Map.of(
            "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
            "metrics-reporter-impl", "com.example.Missing",
            "snapshot-loading-mode", "refs"));
    configure(", warehouse: lake, token-env: TOKEN, io-impl: com.example.Missing")
        .with("TOKEN", "the-bearer-token");
    loadNextPeriod();
    List<Event> corrected = pipeline.land(0, Event.of(0, 3, 2));
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    pipeline.expect(Map.of(0, corrected));
    pipeline.ok("rollback", "--process-time", Event.period(0));
    pipeline.expect(table);
    pipeline.ok("verify");
  }

  @Test
  void dryRunChangesNothing() {
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load", "--dry-run");
    assertThat(server.requests()).isNotEmpty().noneMatch(request -> request.startsWith("POST"));
  }

  @Test
  void tokenThatEndsDuringARunIsReplaced() {
    server.requireClientSecret("client-s3cret");
    configure(", credential-env: SECRET").with("SECRET", "etl:client-s3cret");
    table.put(0, pipeline.land(0, Event.of(0, 3, 1)));
    pipeline.run((step, subject) -> server.revokeTokens(), "load").exits(0);
    assertThat(server.requests()).filteredOn("POST /v1/oauth/tokens"::equals).hasSizeGreaterThan(1);
    pipeline.expect(table);
  }

  @Test
  void tokenIsReplacedBeforeItExpires() {
    server.requireClientSecret("client-s3cret");
    server.issueTokensFor(0);
    configure(", credential: 'etl:client-s3cret'").land(0, Event.of(0, 3, 1));
    pipeline.ok("load", "--dry-run");
    assertThat(server.requests())
        .startsWith("POST /v1/oauth/tokens", "GET /v1/config", "POST /v1/oauth/tokens");
  }

  @Test
  void tableThatIsCreatedAnewIsLoadedAnew() {
    loadNextPeriod();
    TableIdentifier name = TableIdentifier.of("default", pipeline.table());
    try (IcebergSite site = pipeline.iceberg()) {
      Schema schema = site.table(pipeline.table()).schema();
      server.catalog().dropTable(name);
      Table other = server.catalog().createTable(name, schema);
      assertThat(site.table(pipeline.table()).uuid()).isEqualTo(other.uuid());
      server.catalog().dropTable(name);
      assertThat(site.has(pipeline.table())).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "token, wrong-bearer-token, wrong-bearer-token",
    "token, zq7, zq7",
    "credential, etl:wrong-half, wrong-half",
    "credential, etl:zq8, zq8",
    "credential, etl:wrong/with=signs, signs",
    "header.Authorization, Bearer wrong-in-header, wrong-in-header"
  })
  void wrongCredentialIsRefusedAndNeverShown(String key, String value, String hidden) {
    server.requireClientSecret("client-s3cret");
    configure(", " + key + "-env: SECRET").with("SECRET", value).land(0, Event.of(0, 3, 1));
    CommandResult result = pipeline.json("load", "--verbose").exits(2).says("401", "credentials");
    assertThat(result.out() + result.err()).contains("***").doesNotContain(hidden);
  }

  @Test
  void issuedTokenThatTheServerRepeatsIsNeverShown() {
    server.requireClientSecret("client-s3cret");
    configure(", credential: 'etl:client-s3cret'").land(0, Event.of(0, 3, 1));
    server.failOnce(COMMIT, 403, false);
    CommandResult result = pipeline.json("load", "--verbose").exits(2).says("403, Failed for ***");
    assertThat(result.out() + result.err()).doesNotContain("issued-", "client-s3cret");
    assertThat(TestFiles.files(pipeline.path("state/ledger")))
        .isNotEmpty()
        .noneMatch(file -> TestFiles.read(file).contains("issued-"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "warehouse: pond | No such warehouse",
        "token-env: UNSET | is not set",
        "rest.sigv4-enabled: true | SigV4",
        "rest.auth.type: com.example.Missing | iceberg.catalog",
        "rest.client.socket-timeout-ms: soon | iceberg.catalog"
      })
  void wrongSettingIsExit2(String property, String message) {
    configure(", " + property).land(0, Event.of(0, 3, 1));
    pipeline.run("load").exits(2).says(message);
  }

  @Test
  void commitIsMadeOnceWhateverTheAnswer() {
    loadNextPeriod();
    for (int status : List.of(409, 500, 502, 503, 504, RestCatalogServer.NO_ANSWER)) {
      for (boolean afterWork : List.of(false, true)) {
        server.failOnce(COMMIT, status, afterWork);
        loadNextPeriod();
        assertThat(server.hasFaultsLeft()).isFalse();
      }
    }
    pipeline.expect(table);
    assertThat(stored().snapshots()).hasSameSizeAs(table.keySet());
  }

  @Test
  void commitThatStaysUnknownDeletesNothingAndIsSettledByTheNextRun() {
    loadNextPeriod();
    int files = pipeline.dataFiles().size();
    IntStream.range(0, 9).forEach(any -> server.failOnce(COMMIT, 504, false));
    table.put(1, pipeline.land(1, Event.of(1, 3, 1)));
    assertThat(pipeline.json("load").exits(4).errorCode()).isEqualTo("outcome-unknown");
    assertThat(pipeline.dataFiles()).hasSizeGreaterThan(files);
    server.clearFaults();
    pipeline.ok("load");
    pipeline.expect(table);
  }

  @Test
  void shortOutageIsWaitedOut() {
    server.failOnce("GET /v1/config", 502, false);
    server.failOnce("GET /v1/config", 502, false);
    server.failOnce("\"stage-create\"", 504, true);
    loadNextPeriod();
    assertThat(server.hasFaultsLeft()).isFalse();
    pipeline.expect(table);
  }

  @Test
  void runEndsAtASignalAndItsDelayedCommitFailsAfterTheFence() throws IOException {
    loadNextPeriod();
    long base = stored().currentSnapshot().snapshotId();
    pipeline.land(1, Event.of(1, 5, 1));
    try (FaultyProxy proxy = new FaultyProxy(server.url())) {
      pipeline.configure(TestPipeline.COLUMNS + server.yaml("").replace(server.url(), proxy.url()));
      proxy.arm(FaultyProxy.Fault.HOLD, COMMIT);
      try (ChildProcess old = pipeline.start("load")) {
        proxy.awaitSprung();
        old.signal("TERM");
        old.end().exits(4).says("Stopped by a signal");
      }
      // The next run gets no further than its fence.
      Crash.at(configure(""), Progress.Step.INTENT, 1, "load");
      Snapshot fence = stored().currentSnapshot();
      assertThat(fence.parentId()).isEqualTo(base);
      proxy.release();
      assertThat(stored().currentSnapshot()).isEqualTo(fence);
      pipeline.expect(table);
    }
    table.put(1, Event.of(1, 5, 1));
    pipeline.ok("load");
    pipeline.expect(table);
  }

  @CanIgnoreReturnValue
  private TestPipeline configure(String more) {
    return pipeline.configure(TestPipeline.COLUMNS + server.yaml(more));
  }

  private void loadNextPeriod() {
    int index = table.size();
    table.put(index, pipeline.land(index, Event.of(index, 3, 1)));
    pipeline.ok("load");
  }

  private Table stored() {
    return server.catalog().loadTable(TableIdentifier.of("default", pipeline.table()));
  }
}
