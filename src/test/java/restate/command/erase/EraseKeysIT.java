package restate.command.erase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.MaskKey;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Nothing keeps an erased or masked value on a table with its own keys, not even a name. */
class EraseKeysIT {
  private static final String PERSON = "forget/me";
  private static final String[] ERASE = {
    "erase", "--column", "id", "--value", PERSON, "--reason", "test"
  };
  private static final String COLUMNS =
      "columns: {id: string, event_time: timestamp}\nsource: {header: false}\n";
  private static final String BY_DAY = "partition-by: [{name: dt, time: yyyy-MM-dd}]\n";
  private static final String BY_ID = "partition-by: [id, {name: dt, time: yyyy-MM-dd}]\n";

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  @Tag("slow")
  void mergedAndLeftoverFilesLoseTheValueAndForeignOnesAreNamed() throws IOException {
    pipeline.configure(COLUMNS + BY_DAY + "layout: files");
    load();
    pipeline.ok("compact", "--all");
    Path table = pipeline.tableFolder("");
    Path merged = pipeline.dataFiles().get(0);
    TestFiles.write(table.resolve("_restate-0123456789abcdef/0.part"), Files.readAllBytes(merged));
    Path orphan =
        TestFiles.write(table.resolve("dt=2017-01-02/part-0.parquet"), Files.readAllBytes(merged));
    pipeline.query(
        "INSERT INTO $T PARTITION (dt='2017-01-11') VALUES ('forget/me', '2017-01-11 01:00:00', NULL)");
    List<Path> foreign =
        DecodedFiles.with(PERSON, table).stream()
            .filter(file -> !file.equals(merged) && !file.toString().endsWith(".part"))
            .toList();

    pipeline
        .run(ERASE)
        .exits(6)
        .says(
            "Another job's rows, which restate never touches, in dt=2017-01-11", orphan.toString());

    assertThat(DecodedFiles.with(PERSON, table, pipeline.path("state")))
        .hasSize(2)
        .containsExactlyInAnyOrderElementsOf(foreign);
    foreign.forEach(TestFiles::delete);
    pipeline.ok("erase", "--again", "--reason", "test");
    assertThat(ids()).containsExactly("other", "other");
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"layout: files", "route: direct", "route: staged", "layout: acid"})
  void noPartitionOrFolderIsNamedForAnErasedOrMaskedValue(String way) {
    pipeline.configure(COLUMNS + BY_ID + way);
    load();
    Path table = pipeline.tableFolder("");
    if (way.contains("route")) {
      pipeline.query("ALTER TABLE $T SET TBLPROPERTIES ('external.table.purge' = 'false')");
    }

    pipeline.ok(ERASE);

    assertThat(ids()).containsExactly("other", "other");
    assertThat(pipeline.partitions()).allMatch(name -> name.startsWith("id=other/"));
    assertThat(table).isDirectoryNotContaining("regex:.*forget.*");

    pipeline.with("RESTATE_MASK_KEY", "0123456789abcdef0123456789abcdef");
    pipeline.configure(
        COLUMNS.replace("id: string", "id: {type: string, mask: hmac}") + BY_ID + way);
    pipeline.ok("reprocess", "--stale");

    assertThat(ids()).hasSize(2).allMatch(id -> id.matches(MaskKey.MASK));
    assertThat(pipeline.partitions()).noneMatch(name -> name.contains("other"));
    assertThat(table).isDirectoryNotContaining("regex:.*id=other");
    pipeline.ok("verify");
  }

  private void load() {
    for (int index = 0; index < 2; index++) {
      pipeline.land(
          Event.period(index) + "-1.txt",
          "other\t2017-01-11T2"
              + index
              + ":00:00Z\n"
              + PERSON
              + "\t2017-01-11T1"
              + index
              + ":00:00Z\n");
    }
    pipeline.ok("load");
  }

  private List<String> ids() {
    return pipeline.query("SELECT id FROM $T").findValuesAsText("id");
  }
}
