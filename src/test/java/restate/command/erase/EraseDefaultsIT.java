package restate.command.erase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.format.kafka.KafkaFile;
import restate.model.Grain;
import restate.model.MaskKey;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.table.hive.purge.DataPath;
import restate.testing.Database;
import restate.testing.DecodedFiles;
import restate.testing.Postgres;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** An erasure exits 0 only when nothing that restate wrote has the value. */
class EraseDefaultsIT {
  private static final String PERSON = "ann@example.invalid";
  private static final String SHOUTED = "ANN@example.INVALID";
  private static final String PEOPLE =
      "route: direct\ncolumns: {id: string, event_time: timestamp}\nsource: {header: false}\n";

  private TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void anotherCaseIsAQuestionAndStaysOutOnceItIsAnswered() {
    pipeline.configure(PEOPLE);
    load(0, PERSON, SHOUTED, "bo", "Bo");
    List<Path> before = TestFiles.files(pipeline.path("state/ledger"));

    pipeline.run(erase(PERSON)).exits(3).says("--ignore-case").says("--exact");
    assertThat(TestFiles.files(pipeline.path("state/ledger"))).isEqualTo(before);

    pipeline.ok(erase(PERSON, "--ignore-case"));
    pipeline.ok(erase("bo", "--exact"));
    load(1, "Ann@Example.invalid", "bo", "BO");
    assertThat(ids()).containsExactlyInAnyOrder("Bo", "BO");
  }

  @Test
  void anotherCaseIsFoundInRowsThatTheArchiveLacks() {
    pipeline.configure(PEOPLE + "retention: {archive: 1h}");
    load(0, SHOUTED, "bo");
    load(5, "cy");
    pipeline.ok("expire");
    TestFiles.delete(pipeline.path("landing/2017011200-1.txt"));

    pipeline.run(erase(PERSON)).exits(3).says("--ignore-case");
    pipeline.ok(erase(PERSON, "--ignore-case"));
    assertThat(ids()).containsExactlyInAnyOrder("bo", "cy");
  }

  @Test
  @Tag("slow")
  void anotherCaseIsFoundBeneathMasks() {
    pipeline = TestPipeline.create();
    pipeline
        .with("RESTATE_MASK_KEY", "key")
        .configure(
            PEOPLE.replace("id: string", "id: {type: string, mask: hmac}")
                + "rollups: {r: {window: fixed 1h, by: [id], measures: {n: count(*)}}}");
    load(0, SHOUTED, "bo");

    pipeline.run(erase(PERSON)).exits(3).says("value number 1");
    pipeline.ok(erase(PERSON, "--ignore-case"));

    assertThat(ids()).hasSize(1);
    String mask = new MaskKey("key").mask(SHOUTED.getBytes(UTF_8));
    assertThat(DecodedFiles.with(mask, pipeline.tableFolder("_r_panes"))).isEmpty();
  }

  @Test
  void decimalIdIsErasedAndAShortOneStaysInReasons() {
    pipeline = TestPipeline.create();
    pipeline.configure(PEOPLE.replace("id: string", "id: 'decimal(20,0)'"));
    load(0, "18446744073709551610", "4711", "1000");
    String[] values = {"erase", "--column", "id", "--value", "18446744073709551610", "4711"};

    assertThat(pipeline.ok(ObjectArrays.concat(values, "--dry-run")).texts("sql"))
        .filteredOn(statement -> statement.contains("restate.position"))
        .hasSize(1);
    pipeline.ok(ObjectArrays.concat(values, "--reason=ticket 4711"));

    assertThat(ids()).containsExactly("1000");
    assertThat(pipeline.ok("history").out()).contains("ticket 4711");
  }

  @Test
  @Tag("slow")
  void orphanedDataFilesLoseTheRowsAndKeepTheOthers() throws Exception {
    pipeline = TestPipeline.create();
    pipeline.configure(PEOPLE);
    load(0, PERSON, "someone-else");
    Path table = pipeline.tableFolder("");
    Path live = DecodedFiles.with(PERSON, table).get(0);

    assertThat(
            DataPath.of(PartitionSpec.of(Grain.HOUR), table.relativize(live).toString())
                .map(DataPath::partition))
        .contains(new Partition(List.of("2017", "01", "11", "21"), "2017011200"));
    byte[] rows = Files.readAllBytes(live);
    String hour = "event_year=2017/event_month=01/event_day=11/event_hour=21/";
    List<Path> orphans =
        List.of(
            TestFiles.write(table.resolve(hour + "process_time=2017011123/000000_0"), rows),
            TestFiles.write(table.resolve(hour + "set-aside/000000_0"), rows),
            TestFiles.write(
                table.resolve(
                    "_restate_not_tmp_space.db/earlier/2017011200/2017011121/earlier.orc"),
                rows));
    TestFiles.write(table.resolve(hour + ".hive-staging_1/_tmp.-ext-10000/000000_0"), rows);
    Path torn = table.resolve(hour + "process_time=2017011122/000000_0");
    TestFiles.write(torn, "ORC\0\0\0\0torn");

    pipeline.run(erase(PERSON)).exits(6).says(torn.toString());
    TestFiles.delete(torn);
    pipeline.ok("erase", "--again", "--reason", "test");

    assertThat(DecodedFiles.with(PERSON, table)).isEmpty();
    assertThat(DecodedFiles.with("someone-else", table)).containsAll(orphans);
    assertThat(ids()).containsExactly("someone-else");
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void formerDeltaCopyLosesTheRowsAndCanReturn() {
    pipeline = TestPipeline.create();
    String delta = "delta: {location: lake}";
    pipeline.configure(PEOPLE + delta);
    load(0, PERSON, "someone-else", "third-person");
    pipeline.configure(PEOPLE);
    load(1, "came-later");

    pipeline.ok(erase(PERSON));
    pipeline.ok(erase("third-person"));

    assertThat(DecodedFiles.with(PERSON, pipeline.path("lake"))).isEmpty();
    assertThat(DecodedFiles.with("third-person", pipeline.path("lake"))).isEmpty();
    assertThat(DecodedFiles.with("came-later", pipeline.path("lake"))).isEmpty();
    assertThat(DecodedFiles.with("someone-else", pipeline.path("lake/event_year=2017"))).hasSize(1);
    pipeline.configure(PEOPLE + delta);
    pipeline.ok("load");
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void formerExportIsNamedOnlyIfItCanHaveTheValue() {
    pipeline = TestPipeline.create();
    try (Postgres postgres = new Postgres(false)) {
      String rollups =
          "rollups:\n  people: {window: fixed 1h, by: [id], measures: {n: count(*)}, export: "
              + postgres.export("people", "")
              + "}\n  totals: {window: fixed 1h, measures: {n: count(distinct id)}, export: "
              + postgres.export("totals", "")
              + "}";
      pipeline.with("DB_PASSWORD", Database.PASSWORD).configure(PEOPLE + rollups);
      load(0, PERSON, "bo");
      pipeline.configure(PEOPLE);

      assertThat(
              pipeline
                  .run(erase(PERSON, "--json"))
                  .exits(6)
                  .says("restate export forget people")
                  .json()
                  .at("/erasure/remains"))
          .hasSize(1);
      pipeline.ok("export", "forget", "people");
      pipeline.ok("erase", "--again", "--reason", "test");
      pipeline.run("export", "forget", "other").exits(2);
    }
  }

  @Test
  @Tag("slow")
  void rollupOfALostLedgerIsPurgedToo() {
    pipeline = TestPipeline.create();
    pipeline.configure(
        PEOPLE + "rollups: {r: {window: fixed 1h, by: [id], measures: {top: max(id)}}}");
    load(0, PERSON, "bo");
    TestFiles.delete(pipeline.path("state"));
    pipeline.configure(PEOPLE);
    pipeline.ok("adopt");

    pipeline.ok(erase(PERSON));

    assertThat(pipeline.query("SELECT id FROM $T_r_panes").findValuesAsText("id"))
        .containsExactly("bo");
  }

  @Test
  @Tag("slow")
  void compactionThatIsNotAwaitedIsNoSuccess() {
    pipeline = TestPipeline.create();
    pipeline.configure(PEOPLE.replace("route: direct", "layout: acid"));
    load(0, PERSON, "bo");
    String partition = "event_year=2017/event_month=01/event_day=11/event_hour=21/";
    Path compactors =
        TestFiles.write(
            pipeline.tableFolder("").resolve(partition + ".hive-staging_1/000000_0"), "at work");

    pipeline.run(erase(PERSON, "--wait=0s")).exits(6).says("old files of the acid table");
    assertThat(compactors).exists();
    pipeline.ok("erase", "--again", "--reason", "test");

    assertThat(DecodedFiles.with(PERSON, pipeline.tableFolder(""))).isEmpty();
    assertThat(ids()).containsExactly("bo");
  }

  @Test
  void filesThatLandWroteAreDeletedOnceTheyAreLoaded() throws Exception {
    pipeline.configure(PEOPLE);
    Path loaded = landAsFromKafka("2017011200");
    pipeline.ok("load");
    Path waiting = landAsFromKafka("2017011201");

    pipeline.run(erase(PERSON)).exits(6).says(waiting.getFileName() + ", which land wrote");
    assertThat(loaded).doesNotExist();
    pipeline.ok("load");
    pipeline.ok("erase", "--again", "--reason", "test");

    assertThat(waiting).doesNotExist();
    assertThat(ids()).containsExactlyInAnyOrder("2017011200", "2017011201");
  }

  private Path landAsFromKafka(String period) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    KafkaFile file = new KafkaFile(bytes, "topic", false, List.of());
    for (String id : List.of(PERSON, period)) {
      String value = "{\"id\":\"" + id + "\",\"event_time\":1484168503}";
      file.append(0, 0, 0, null, value.getBytes(UTF_8), Optional.empty());
    }
    file.finish();
    return TestFiles.write(
        pipeline.path("landing/" + period + "-kafka-0123abcd-0-0.avro"), bytes.toByteArray());
  }

  @Test
  @Tag("slow")
  void orphanedFileRemainsIfTheColumnIsNotStored() throws Exception {
    pipeline = TestPipeline.create();
    pipeline.configure(
        PEOPLE.replace(
            "id: string", "id: {type: string, stored: false}, hash: {type: string, sql: md5(id)}"));
    load(0, PERSON, "someone-else");
    Path live = pipeline.dataFiles().get(0);
    Path orphan =
        TestFiles.write(
            live.getParent().resolveSibling("process_time=2017011123/000000_0"),
            Files.readAllBytes(live));

    pipeline.run(erase(PERSON)).exits(6).says(orphan.toString(), "does not store id");
    pipeline.run("erase", "--again", "--reason", "test").exits(6);
    TestFiles.delete(orphan);
    pipeline.ok("erase", "--again", "--reason", "test");
    assertThat(pipeline.query("SELECT * FROM $T")).hasSize(1);
  }

  private void load(int hour, String... ids) {
    String end = "\t" + (1484168503 + 3600 * hour) + "\n";
    pipeline.land("201701120" + hour + "-1.txt", String.join(end, ids) + end);
    pipeline.ok("load");
  }

  private List<String> ids() {
    return pipeline.query("SELECT CAST(id AS string) AS id FROM $T").findValuesAsText("id");
  }

  private static String[] erase(String value, String... flags) {
    return ObjectArrays.concat(
        new String[] {"erase", "--column", "id", "--value", value, "--reason", "test"},
        flags,
        String.class);
  }
}
