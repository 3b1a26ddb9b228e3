package restate.archive.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.config.ReplaceMode;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.Dialect;
import restate.storage.Json;
import restate.testing.HadoopSamples;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.memory.MemoryCatalog;

/** Files joined end to end, of which an earlier release loaded only one part. */
class JoinedFileErasureTest {
  private static final String TIME = "2017-01-11T21:01:43Z";
  private static final String PERSON = "forget-me";
  private static final String OTHER = "retain-me";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "jsonl"})
  void partThatWasNeverReadGoesAndTheRowsStay(String format) {
    byte[] other = part(format, OTHER);
    OneFileArchive site = loaded(format, Bytes.concat(other, part(format, PERSON), other));
    List<String> rows = site.read(true);
    assertThat(rows).singleElement().asString().contains(OTHER);
    assertThat(hasUnreadParts(site)).isTrue();

    site.erase("id", PERSON);

    assertThat(site.input.copy().location().read().length).isLessThan(2 * other.length);
    assertThat(new String(site.input.copy().location().read(), UTF_8)).doesNotContain(PERSON);
    assertThat(site.read(true)).isEqualTo(rows);
    assertThat(hasUnreadParts(site)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "jsonl"})
  void singleFileWithoutTheValueStaysAsItIs(String format) {
    byte[] other = part(format, OTHER);
    OneFileArchive site = loaded(format, other);

    site.erase("id", PERSON);

    assertThat(site.input.copy().location().read()).isEqualTo(other);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "jsonl"})
  void fileThatNoVersionReadsIsDeleted(String format) {
    OneFileArchive site = archived(Bytes.concat(part(format, OTHER), part(format, PERSON)));

    assertThat(site.eraser.cleanUnread(OneFileArchive.PERIOD, site.input)).isEmpty();
    assertThat(site.input.copy().location().exists()).isFalse();
  }

  @Test
  void receiptNamesTheFileThatLostItsOtherParts() {
    TestPipeline pipeline =
        TestPipeline.inMemory(folder, new MemoryCatalog())
            .configure("columns: {id: string, event_time: timestamp}");
    byte[] other = part("jsonl", OTHER);
    TestFiles.write(pipeline.path("given/all.zip"), other);
    pipeline.ok("load", "given/all.zip", "--process-time", "2017011200");
    recordAsLoaded(pipeline, Bytes.concat(other, part("jsonl", PERSON), other));
    String[] erase = {"erase", "--column", "id", "--value", "someone-else", "--reason", "test"};

    assertThat(pipeline.ok(erase).json().at("/erasure/parts_deleted").toString())
        .isEqualTo("[\"all.zip\"]");
    assertThat(pipeline.ok(erase).json().at("/erasure/parts_deleted")).isEmpty();
  }

  /** Gives the one period a version with these bytes, which only an earlier release would load. */
  private static void recordAsLoaded(TestPipeline pipeline, byte[] bytes) {
    Ledger ledger = TestLedgers.open(TestLocations.of(pipeline.path("state")));
    Version loaded = ledger.period(OneFileArchive.PERIOD).current().orElseThrow();
    String sha256 = Hashing.sha256().hashBytes(bytes).toString();
    TestFiles.write(pipeline.path("state/archive/2017011200/" + sha256), bytes);
    ObjectNode json = Json.MAPPER.valueToTree(loaded.as(2, Version.Kind.REPROCESS));
    json.withObject("/files/0").put("sha256", sha256).put("size", bytes.length);
    Version joined = Json.MAPPER.convertValue(json, Version.class);
    TestLedgers.commit(
        ledger, List.of(new PeriodChange(joined, ReplaceMode.OVERWRITE, List.of(), List.of())));
  }

  private static boolean hasUnreadParts(OneFileArchive site) {
    return site.eraser
        .finder(OneFileArchive.PERIOD, site.input)
        .hasUnreadParts(site.input.readSpec());
  }

  private OneFileArchive archived(byte[] bytes) {
    return new OneFileArchive(folder, "columns: {id: string, event_time: timestamp}", "all", bytes);
  }

  private OneFileArchive loaded(String format, byte[] bytes) {
    OneFileArchive site = archived(bytes);
    site.markLoaded(1, Dialect.of(format, null));
    return site;
  }

  /** Returns a file of one row. JSON comes in a zip file. */
  private static byte[] part(String format, String id) {
    return switch (format) {
      case "parquet" ->
          SampleFiles.parquet(
              "SNAPPY",
              "required binary id (STRING); required binary event_time (STRING);",
              row -> row.append("id", id).append("event_time", TIME));
      case "orc" ->
          HadoopSamples.orc(
              "NONE",
              "struct<id:string,event_time:string>",
              batch -> {
                ((BytesColumnVector) batch.cols[0]).setVal(0, id.getBytes(UTF_8));
                ((BytesColumnVector) batch.cols[1]).setVal(0, TIME.getBytes(UTF_8));
              });
      default ->
          SampleFiles.zip("a.json", "{\"id\":\"" + id + "\",\"event_time\":\"" + TIME + "\"}\n");
    };
  }
}
