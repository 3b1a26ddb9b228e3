package restate.rows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.testing.CheckRunner;

class AbsentFieldsTest {
  @TempDir Path folder;

  @Test
  void columnOrStructFieldThatNoRecordNamesIsReported() {
    CheckRunner checker =
        new CheckRunner(
                folder,
                "user_id: string, rare: int, unset: int, a: 'struct<os:string,id:int>', b: 'struct<os:string,id:int>'")
            .source("extra-columns: ignore");

    checker
        .check(
            """
            {"event_time": "$T", "user_ref": "u", "unset": null, "a": {"system": "x", "id": 1}}
            {"event_time": "$T", "user_ref": "v", "rare": 1, "b": {"os": "x", "id": 1}}
            """)
        .exits(0)
        .says("no field for user_id, a.os, which is null");

    assertThat(checker.report().get("absent_columns").valueStream().map(JsonNode::asText))
        .containsExactly("user_id", "a.os");
  }

  @Test
  void fileWithoutRecordsLacksNothing() {
    assertThat(new CheckRunner(folder, "v: int").source("format: jsonl").check("\n").exits(0).err())
        .isEmpty();
  }
}
