package restate.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import restate.storage.Json;

/**
 * The folders that earlier releases wrote, with what they said of them. They must never be edited.
 */
public final class ReleasedState {
  private static final Path FOLDER = Path.of("src/test/resources/released-0.1.0");

  private static final Path SECOND = Path.of("src/test/resources/released-0.2.0");

  private ReleasedState() {}

  /** Copies one into the site, as that of the site's own table and folder. */
  @CanIgnoreReturnValue
  public static TestPipeline thaw(String name, TestPipeline pipeline) {
    TestFiles.copy(FOLDER.resolve(name), pipeline.path(""));
    for (Path file : TestFiles.files(pipeline.path(""))) {
      if (file.toString().matches(".*(yaml|/expected/.*|/ledger/.*json)")) {
        TestFiles.write(
            file,
            TestFiles.read(file)
                .replace("/srv/" + name, pipeline.path("").toString())
                .replace("frozen_" + name, pipeline.table()));
      }
    }
    if (!pipeline.table().equals("frozen_" + name)) {
      // It has the old name inside.
      TestFiles.delete(pipeline.path("state/ledger/checkpoint-2"));
    }
    return pipeline.at("2017-01-14T12:00:00Z");
  }

  /** With the table's name and the checkpoint as they were. */
  public static TestPipeline asFrozen(String name, Path folder) {
    return thaw(name, new TestPipeline(folder).named("frozen_" + name));
  }

  /**
   * Copies a folder of release 0.2.0 into the site, whose table gets its name. The table's position
   * has a checksum of a ledger entry, so nothing in the ledger may change.
   */
  public static TestPipeline ofSecondRelease(String name, TestPipeline pipeline) {
    TestFiles.delete(pipeline.named("frozen_" + name).path("restate.yaml"));
    TestFiles.copy(SECOND.resolve(name), pipeline.path(""));
    return pipeline.at("2017-01-14T12:00:00Z");
  }

  /** Registers the copied warehouse folder in Hive, as that release left it. */
  public static void attachWarehouse(String name, TestPipeline pipeline) {
    String statements =
        TestFiles.read(pipeline.path("table.sql"))
            .replace("/srv/" + name, pipeline.path("").toString());
    pipeline.query("DROP TABLE IF EXISTS $T");
    pipeline.query("DROP TABLE IF EXISTS $T_rejects");
    Splitter.on(';').trimResults().omitEmptyStrings().split(statements).forEach(pipeline::query);
  }

  public static JsonNode expected(TestPipeline pipeline, String name) {
    return TestFiles.unchecked(
        () -> Json.MAPPER.readTree(pipeline.path("expected/" + name + ".json").toFile()));
  }
}
