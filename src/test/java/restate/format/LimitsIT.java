package restate.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.testing.CommandResult;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Past each limit the file is refused, by a process with a 512 MB heap. */
class LimitsIT {
  @Test
  @Tag("slow")
  void hostileFilesAreRefusedByName(@TempDir Path folder) {
    TestPipeline pipeline = new TestPipeline(folder).with("RESTATE_OPTS", "-Xmx512m");
    String row = "d,k,2017-01-11T21:00:00Z,1,1\n";
    String[] endless = Collections.nCopies(100, "x".repeat(10 << 20)).toArray(String[]::new);
    TestFiles.write(pipeline.path("long"), SampleFiles.compressed("zstd", endless));
    TestFiles.write(pipeline.path("wide"), row + ",x".repeat(5_000_000));
    TestFiles.write(pipeline.path("deep"), "{\"a\":" + "[".repeat(1_000_000));
    TestFiles.write(pipeline.path("many"), "{\"a\":[" + "{},".repeat(5_000_000) + "{}]}");
    TestFiles.write(
        pipeline.path("open"),
        SampleFiles.compressed("gzip", row + "\"" + "\n".repeat(20_000_000)));
    TestFiles.write(pipeline.path("large"), "d".repeat(15 << 20) + row);

    CommandResult outcome =
        pipeline.start("check", "long", "wide", "deep", "many", "open", "large", "--json").end();

    outcome
        .exits(3)
        .says(
            "long: line 1 is longer than the limit of 16 MiB",
            "wide: line 2 has more than the limit of 10,000 fields",
            "deep: a value nests deeper than the limit of 64",
            "many: a record has more than the limit of 1,000,000",
            "open, line 2: a quote is never closed");
    assertThat(outcome.json().at("/files/5/rows").asInt()).isEqualTo(1);
  }

  @Test
  void soundFileThatNeedsMoreMemoryIsNotCalledCorrupt(@TempDir Path folder) {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .configure("columns: {event_time: timestamp}\nsource: {extra-columns: ignore}");
    String text = "\"" + "x".repeat(15 << 20) + "\"";
    TestFiles.write(
        pipeline.path("big"),
        SampleFiles.avro(
            "null",
            "{'name':'event_time','type':'string'},{'name':'texts','type':{'type':'array','items':'string'}}",
            "{'event_time':'2017-01-11 21:00:00','texts':["
                + String.join(",", Collections.nCopies(3, text))
                + "]}"));

    CommandResult outcome =
        pipeline.with("RESTATE_OPTS", "-Xmx64m").start("check", "big", "--json").end();

    assertThat(outcome.exits(4).says("big: Out of memory", "-Xmx").errorCode())
        .isEqualTo("out-of-memory");
    pipeline.with("RESTATE_OPTS", "-Xmx512m").start("check", "big").end().exits(0);
  }
}
