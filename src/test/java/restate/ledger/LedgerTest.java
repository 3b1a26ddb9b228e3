package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.storage.Location;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class LedgerTest {
  @TempDir Path folder;
  private TestPipeline pipeline;

  /** A state folder written in format 1. It must open, as it is, in every later release. */
  @BeforeEach
  void copyTheFixture() {
    pipeline = new TestPipeline(folder).named("video_events");
    TestFiles.copy(Path.of("src/test/resources/state-format-1"), pipeline.path("state"));
  }

  @Test
  void formatOneOpensWhole() {
    CommandResult status = pipeline.ok("status");

    assertThat(status.each("periods", "process_time"))
        .containsExactly("2017011200", "2017011201", "2017011203");
    assertThat(status.each("periods", "rows")).containsExactly("5", "3", "2");
    assertThat(status.each("periods", "version")).containsExactly("2", "3", "1");
    assertThat(pipeline.ok("rejects").json().findValuesAsText("raw")).containsExactly("bad");
    assertThat(status.texts("gaps")).containsExactly("2017011202");
    assertThat(status.texts("unfinished")).containsExactly("2017011204");
    assertThat(pipeline.ok("history").each("runs", "command"))
        .containsExactly("adopt", "load", "load", "reprocess", "rollback", "skip", "load");
  }

  @Test
  void maxAgeCountsFromTheEndOfTheNewestPeriod() {
    pipeline.at("2017-01-12T06:00:00Z").ok("status", "--max-age", "2h");

    assertThat(
            pipeline
                .at("2017-01-12T06:00:01Z")
                .json("status", "--max-age", "2h")
                .exits(6)
                .errorCode())
        .isEqualTo("feed-stale");
  }

  @Test
  void laterFormatIsRefused() {
    TestFiles.write(entry(1), TestFiles.read(entry(1)).replace("\"format\":1", "\"format\":99"));

    pipeline.run("status").exits(2).says("format 99", "Upgrade");
  }

  @Test
  void entryOfAnUnknownExtensionAsksForAnUpgrade() {
    TestFiles.write(
        pipeline.path("state/ledger/000000/000000016.json"),
        "{\"format\":1,\"entry\":{\"type\":\"postcard\",\"through\":7}}");
    CommandResult result = pipeline.json("status").exits(2).says("\"postcard\"", "Upgrade");
    assertThat(result.errorCode()).isEqualTo("ledger-too-new");
    assertThat(result.err()).doesNotContain("damaged");
  }

  @Test
  void entryWithoutATypeIsDamaged() {
    TestFiles.write(entry(3), "{\"format\":1,\"entry\":{}}");
    pipeline.run("status").exits(4).says("000000003.json is not an entry");
  }

  @Test
  void damageBeforeTheEndIsNeverPassedOver() {
    TestFiles.write(entry(3), "{\"form");
    pipeline.run("status").exits(4).says("000000003.json is not JSON", "restate adopt");

    TestFiles.delete(entry(3));
    pipeline.run("status").exits(4).says("000000003.json is missing");
  }

  @Test
  void slowerOfTwoWritersCannotAppend() {
    Location state = TestLocations.of(pipeline.path("state"));
    Ledger one = TestLedgers.open(state);
    Ledger other = TestLedgers.open(state);

    one.append(new Entry.Checksums(List.of()));

    assertThatThrownBy(() -> other.append(new Entry.Checksums(List.of())))
        .hasMessageContaining("lost the lock");
  }

  private Path entry(int number) {
    return TestFiles.files(pipeline.path("state/ledger")).get(number - 1);
  }
}
