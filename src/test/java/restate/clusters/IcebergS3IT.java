package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.error.Pause;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.RestCatalogServer;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Iceberg tables on MinIO, to which restate has no access but through their catalog. */
@Tag("s3")
class IcebergS3IT {
  private static Minio minio;

  private final String warehouse =
      "s3://" + minio.bucket.getUri().getAuthority() + "/" + UUID.randomUUID();
  private final RestCatalogServer server =
      new RestCatalogServer(
          RESTUtil.merge(
              RESTUtil.merge(minio.icebergAddress(), Minio.icebergKeys()),
              Map.of("warehouse", warehouse)));
  private final TestPipeline pipeline = server.pipeline();
  private final Set<String> issued = ConcurrentHashMap.newKeySet();

  @BeforeAll
  static void start() {
    System.setProperty("aws.disableEc2Metadata", "true");
    minio = new Minio();
  }

  @AfterAll
  static void stop() throws IOException {
    minio.close();
  }

  @AfterEach
  void stopCatalog() {
    server.close();
  }

  @Test
  void jdbcCatalogReachesS3WithItsOwnProperties() {
    String catalog =
        "{type: jdbc, uri: 'jdbc:sqlite:catalog.db', warehouse: '"
            + warehouse
            + "', s3.access-key-id-env: KEY, s3.secret-access-key-env: SECRET, "
            + Joiner.on(", ").withKeyValueSeparator(": ").join(minio.icebergAddress())
            + "}";
    pipeline
        .with("KEY", Minio.icebergKeys().get("s3.access-key-id"))
        .with("SECRET", Minio.icebergKeys().get("s3.secret-access-key"))
        .configure(TestPipeline.COLUMNS + "iceberg: {catalog: " + catalog + "}");
    useEveryCommand();
    pipeline.with("SECRET", "not-the-right-key").run("verify").exits(2).says("credentials");
  }

  @Test
  void keysInATablesConfigServeEveryCommand() {
    server.vend(
        table ->
            answer(table).addAllConfig(keys(table.tableMetadata().location(), "s3:*")).build());
    useEveryCommand();
  }

  @Test
  void eachFileGetsTheCredentialWithTheLongestPrefix() {
    server.vend(
        table -> {
          String folder = table.tableMetadata().location();
          return answer(table)
              .addAllConfig(keys(warehouse + "/elsewhere", "s3:*"))
              .addCredential(credential(folder, keys(folder + "/metadata", "s3:*")))
              .addCredential(credential(folder + "/data/", keys(folder + "/data", "s3:*")))
              .build();
        });
    List<Event> events = pipeline.land(0, Event.of(0, 5, 1, 2));
    pipeline.ok("load");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  void keysAreRenewedForAFolderThatIsOpenAndItsFileSystemIsClosedAtTheEnd() {
    AtomicReference<String> action = new AtomicReference<>("s3:*");
    server.vend(
        table ->
            answer(table)
                .addAllConfig(keys(table.tableMetadata().location(), action.get()))
                .addConfig("s3.session-token-expires-at-ms", "" + Clock.systemUTC().millis())
                .build());
    pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    action.set("s3:GetObject");
    Location file;
    try (IcebergSite site = pipeline.iceberg()) {
      Table table = site.table(pipeline.table());
      file = StorageFileIO.open(table, table.location() + "/note");
      assertThatThrownBy(() -> ObjectStore.checkRefusesSecondPut(file, new byte[1]))
          .hasMessageContaining("403");
      action.set("s3:*");
      Pause.sleep(Duration.ofMillis(1100));
      assertThat(file.create(new byte[1])).isTrue();
    }
    assertThatThrownBy(file::exists).hasMessageContaining("closed");
  }

  @Test
  void refusedKeysAreNeverShown() {
    server.vend(table -> answer(table).addAllConfig(keys(warehouse, "s3:GetObject")).build());
    pipeline.land(0, Event.of(0, 5, 1));
    CommandResult result = pipeline.json("load", "--verbose").says("403");
    assertThat(result.errorCode()).isEqualTo("storage-failed");
    assertThat(result.out() + result.err()).doesNotContain(issued);
  }

  @Test
  void remoteSigningIsRefused() {
    server.vend(table -> answer(table).addConfig("s3.remote-signing-enabled", "true").build());
    pipeline.land(0, Event.of(0, 5, 1));
    pipeline.run("load").exits(2).says("remote signing");
  }

  /** The rejects are a second table, whose vended keys open another folder of the same bucket. */
  private void useEveryCommand() {
    TestFiles.write(
        pipeline.path("restate.yaml"),
        TestFiles.read(pipeline.path("restate.yaml")) + "source: {max-rejects: 1}\n");
    List<Event> first = pipeline.land(0, Event.of(0, 9, 1, 2));
    List<Event> other = Event.of(1, 5, 2);
    pipeline.land(Event.period(1) + "-1.txt", Event.tsv(other) + "no\trow\n");
    pipeline.ok("load");
    assertThat(pipeline.query("SELECT * FROM $T_rejects")).hasSize(1);
    pipeline.ok("compact", "--all");
    List<Event> fixed = pipeline.land(0, Event.of(0, 4, 1, 4));
    pipeline.ok(RemoteSite.REPROCESS);
    pipeline.expect(Map.of(0, fixed, 1, other));
    pipeline.ok(RemoteSite.ROLLBACK);
    pipeline.expect(Map.of(0, first, 1, other));
    String device = other.get(0).device();
    pipeline.ok("erase", "--column", "device_id", "--value", device, "--reason", "test");
    assertThat(pipeline.query("SELECT device_id FROM $T").findValuesAsText("device_id"))
        .isNotEmpty()
        .doesNotContain(device);
    pipeline.ok("verify", "--deep");
    pipeline.ok("doctor");
  }

  private Map<String, String> keys(String folder, String action) {
    Map<String, String> keys = minio.temporaryKeys(folder, action);
    issued.addAll(keys.values());
    return keys;
  }

  private static LoadTableResponse.Builder answer(LoadTableResponse table) {
    return LoadTableResponse.builder()
        .withTableMetadata(table.tableMetadata())
        .addAllConfig(minio.icebergAddress());
  }

  private static Credential credential(String prefix, Map<String, String> keys) {
    return ImmutableCredential.builder().prefix(prefix).config(keys).build();
  }
}
