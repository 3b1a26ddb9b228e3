package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.Disk;
import restate.testing.Released;
import restate.testing.Site;

class ReleasedStateTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"followers", "acid", "kafka", "interrupted", "guesses"})
  void everyFieldThatTheReleaseReportedIsTheSame(String name) {
    Site site = Released.asFrozen(name, folder);

    for (String command : List.of("status", "history", "rejects")) {
      assertContains(site.ok(command).json(), Released.expected(site, command), command);
    }
  }

  @Test
  void checkpointOfTheReleaseIsUsed() {
    Site site = Released.asFrozen("guesses", folder);
    Disk.write(site.path("state/ledger/000000/000000003.json"), "damaged");

    assertThat(site.ok("status").json().get("rows").asInt()).isEqualTo(23);
  }

  @Test
  void fieldThatEveryReleaseWritesMayNotBeLeftOut() {
    Site site = Released.asFrozen("interrupted", folder);
    Path intent = site.path("state/ledger/000000/000000003.json");
    Disk.write(intent, Disk.read(intent).replace("\"rejected\":0,", ""));

    assertThat(site.json("status").exits(4).errorCode()).isEqualTo("ledger-damaged");
  }

  /** Fields may have been added. */
  private static void assertContains(JsonNode actual, JsonNode expected, String path) {
    if (expected.isObject()) {
      expected
          .properties()
          .forEach(
              field ->
                  assertContains(
                      actual.path(field.getKey()), field.getValue(), path + "." + field.getKey()));
    } else if (expected.isArray()) {
      assertThat(actual.size()).as(path).isEqualTo(expected.size());
      IntStream.range(0, expected.size())
          .forEach(at -> assertContains(actual.get(at), expected.get(at), path + "[" + at + "]"));
    } else {
      assertThat(actual).as(path).isEqualTo(expected);
    }
  }
}
