package restate.table.iceberg.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.engines.ThriftMetastore;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.OtherEngine;
import restate.testing.Ports;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** An Iceberg table in a real Thrift metastore. */
class MetastoreCatalogIT {
  private static final String SECURITY = "org.apache.hadoop.hive.ql.security.authorization.";
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  private static final String COMMIT = "alter_table_with_environment_context";

  private static ThriftMetastore metastore;

  private final TestPipeline pipeline = TestPipeline.onIceberg();

  @BeforeAll
  static void start() {
    metastore =
        ThriftMetastore.empty(
            SharedHive.newFolder("metastore-"),
            "-Dhive.metastore.pre.event.listeners=" + SECURITY + "AuthorizationPreEventListener",
            "-Dhive.security.metastore.authorization.manager="
                + SECURITY
                + "StorageBasedAuthorizationProvider");
  }

  @AfterAll
  static void stop() {
    metastore.close();
  }

  @Test
  void loadsAndReplacesInADatabaseThatItCreates() {
    pipeline.named("db_" + pipeline.table() + ".events");
    connect(metastore.uri(), "");
    pipeline.land(0, Event.of(0, 5, 1, 2));
    pipeline.ok("load");

    List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1, 3));
    pipeline.ok(REPROCESS);

    try (OtherEngine engine = new OtherEngine(pipeline)) {
      assertThat(engine.events().values()).containsExactlyInAnyOrderElementsOf(fixed);
    }
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("slow")
  void commitOfAKilledRunNeitherBlocksNorUndoesTheNext(boolean locks) throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(metastore.uri())) {
      loadThrough(proxy.url(), ", iceberg.engine.hive.lock-enabled: " + locks);
      proxy.arm(FaultyProxy.Fault.HOLD, COMMIT);
      pipeline.land(0, Event.of(0, 3, 1, 3));
      try (ChildProcess killed = pipeline.start(REPROCESS);
          OtherClient hive = new OtherClient(metastore.uri())) {
        proxy.awaitSprung();
        assertThat(hive.locksOn(pipeline.table())).hasSize(locks ? 1 : 0);
      }

      List<Event> newest = pipeline.land(0, Event.of(0, 7, 2, 4));
      pipeline.ok(REPROCESS);
      proxy.release();

      pipeline.expect(Map.of(0, newest));
      pipeline.ok("verify", "--deep");
    }
  }

  @Test
  @Tag("slow")
  void commitWhoseAnswerIsLostIsMadeOnce() throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(metastore.uri());
        OtherClient hive = new OtherClient(metastore.uri())) {
      loadThrough(proxy.url(), "");
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, COMMIT);
      List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1, 3));

      pipeline.ok(REPROCESS);

      proxy.awaitSprung();
      pipeline.expect(Map.of(0, fixed));
      assertThat(hive.locksOn(pipeline.table())).isEmpty();
    }
  }

  @Test
  @Tag("slow")
  void runWhoseLockIsRemovedTakesAnotherBeforeItCommits() throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(metastore.uri());
        OtherClient other = new OtherClient(metastore.uri())) {
      loadThrough(proxy.url(), "");
      proxy.arm(FaultyProxy.Fault.HOLD, "heartbeat");
      List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1, 3));
      CompletableFuture<CommandResult> run = reprocessInBackground();
      proxy.awaitSprung();
      long lost = Iterables.getOnlyElement(other.locksOn(pipeline.table()));

      other.unlock(lost);
      proxy.release();

      run.join().exits(0);
      pipeline.expect(Map.of(0, fixed));
      assertThat(other.lock(pipeline.table()))
          .as("the id after its second lock's")
          .isEqualTo(lost + 2);
    }
  }

  @Test
  @Tag("slow")
  void lockOfAnotherEngineIsWaitedFor() {
    List<Event> first = loadThrough(metastore.uri(), ", iceberg.hive.lock-timeout-ms: 12000");
    List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1, 3));
    try (OtherClient spark = new OtherClient(metastore.uri())) {
      long held = spark.lock(pipeline.table());
      CompletableFuture<CommandResult> run = reprocessInBackground();
      TestFiles.await(
          "it asks for the lock again",
          () ->
              run.isDone()
                  || spark.locksOn(pipeline.table()).stream().anyMatch(id -> id > held + 1));
      assertThat(spark.locksOn(pipeline.table())).contains(held);
      pipeline.expect(Map.of(0, first));

      spark.unlock(held);

      run.join().exits(0);
      pipeline.expect(Map.of(0, fixed));
    }
  }

  @Test
  @Tag("slow")
  void refusedCommitIsAFaultOfTheConfiguration() {
    List<Event> first = loadThrough(metastore.uri(), "");
    List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1, 3));

    pipeline
        .with("HADOOP_USER_NAME", "nobody")
        .start(REPROCESS)
        .end()
        .exits(2)
        .says("Permission denied");
    pipeline.expect(Map.of(0, first));

    pipeline.ok(REPROCESS);
    pipeline.expect(Map.of(0, fixed));
  }

  @Test
  @Tag("slow")
  void metastoreThatCannotCompareIsServedUnderTheLockAlone() {
    try (ThriftMetastore stock =
        ThriftMetastore.withStockSchema(SharedHive.newFolder("metastore-"))) {
      loadThrough(stock.uri(), "");
      List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1, 3));

      pipeline.ok(REPROCESS);

      pipeline.expect(Map.of(0, fixed));
    }
  }

  @Test
  void plainHiveTableIsToBeCopied() {
    connect(metastore.uri(), "");
    pipeline.land(0, Event.of(0, 5, 1));
    try (OtherClient hive = new OtherClient(metastore.uri())) {
      hive.createTable(pipeline.table());
    }

    pipeline
        .run("load")
        .exits(2)
        .says("restate adopt --from-table hive:default." + pipeline.table());
  }

  @Test
  @Tag("slow")
  void hiveTableWithTheNameOfTheRejectsHoldsUpNoLoad() {
    pipeline.configure(
        TestPipeline.COLUMNS + "source: {max-rejects: 1}\n" + catalog(metastore.uri(), ""));
    List<Event> events = Event.of(0, 5, 1);
    pipeline.land("2017011200-1.txt", Event.tsv(events) + "d\tk\tsoon\t1\t1\n");
    try (OtherClient hive = new OtherClient(metastore.uri())) {
      hive.createTable(pipeline.table() + "_rejects");
    }

    assertThat(pipeline.ok("load").json().get("warnings").toString()).contains("_rejects");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  void closedPortAndWrongAddressAreNamed() {
    pipeline.land(0, Event.of(0, 5, 1));
    connect("thrift://127.0.0.1:" + Ports.free(), "");
    pipeline.run("load").exits(4).says("Connection refused", "Check that the catalog is up");
    connect("jdbc:hive2://127.0.0.1:1", "");
    pipeline.run("load").exits(2).says("thrift://HOST:9083");
  }

  @CanIgnoreReturnValue
  private List<Event> loadThrough(String uri, String more) {
    connect(uri, more);
    List<Event> events = pipeline.land(0, Event.of(0, 5, 1, 2));
    pipeline.ok("load");
    return events;
  }

  private void connect(String uri, String more) {
    pipeline.configure(TestPipeline.COLUMNS + catalog(uri, more));
  }

  private static String catalog(String uri, String more) {
    return "iceberg: {catalog: {type: hive, uri: '" + uri + "'" + more + "}}";
  }

  private CompletableFuture<CommandResult> reprocessInBackground() {
    return CompletableFuture.supplyAsync(
        () -> pipeline.json(REPROCESS), task -> new Thread(task).start());
  }
}
