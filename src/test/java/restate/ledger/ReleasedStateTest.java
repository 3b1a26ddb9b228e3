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
import restate.app.InstalledExtensions;
import restate.storage.Location;
import restate.testing.ReleasedState;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class ReleasedStateTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"followers", "acid", "kafka", "interrupted", "guesses"})
  void everyFieldThatTheReleaseReportedIsTheSame(String name) {
    checkReports(ReleasedState.asFrozen(name, folder));
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "cluster"})
  void everyFieldThatTheSecondReleaseReportedIsTheSame(String name) {
    TestPipeline pipeline = ReleasedState.ofSecondRelease(name, new TestPipeline(folder));
    Path settings = pipeline.path("restate.yaml");
    TestFiles.write(settings, TestFiles.read(settings).replace("route: cluster", ""));
    if (name.equals("direct")) {
      // The rule of unique has changed since, which makes its two periods stale.
      Path status = pipeline.path("expected/status.json");
      TestFiles.write(status, TestFiles.read(status).replace("\"stale\":0", "\"stale\":2"));
    }
    checkReports(pipeline);
  }

  private static void checkReports(TestPipeline pipeline) {
    for (String command : List.of("status", "history", "rejects")) {
      assertContains(
          pipeline.ok(command).json(), ReleasedState.expected(pipeline, command), command);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"followers", "kafka"})
  void extensionsKeepTheirStatesThroughACheckpoint(String name) {
    TestFiles.copy(Path.of("src/test/resources/released-0.1.0", name, "state"), folder);
    Location state = TestLocations.of(folder);
    List<LedgerExtension<?>> extensions = InstalledExtensions.ALL.ledgers();
    Ledger whole = Ledger.openWhole(state, extensions);
    assertThat(extensionStates(whole)).isNotEmpty();
    IntStream.range(0, 64).forEach(any -> whole.append(new Entry.Checksums(List.of())));
    whole.writeCheckpointIfDue();
    // Only a ledger that uses its checkpoint can be opened from here on.
    TestFiles.write(folder.resolve("ledger/000000/000000002.json"), "damaged");

    Ledger restored = Ledger.open(state, extensions);

    assertThat(extensionStates(restored)).isEqualTo(extensionStates(whole));
    assertThat(restored.maintenance()).isEqualTo(whole.maintenance());
  }

  private static List<?> extensionStates(Ledger ledger) {
    return InstalledExtensions.ALL.ledgers().stream()
        .flatMap(extension -> ledger.state(extension).stream())
        .toList();
  }

  @Test
  void fieldThatEveryReleaseWritesMayNotBeLeftOut() {
    TestPipeline pipeline = ReleasedState.asFrozen("interrupted", folder);
    Path intent = pipeline.path("state/ledger/000000/000000003.json");
    TestFiles.write(intent, TestFiles.read(intent).replace("\"rejected\":0,", ""));

    assertThat(pipeline.json("status").exits(4).errorCode()).isEqualTo("ledger-damaged");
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
