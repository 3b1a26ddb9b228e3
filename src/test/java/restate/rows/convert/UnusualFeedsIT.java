package restate.rows.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class UnusualFeedsIT {
  @Test
  void sameSnapshotInTwoHoursIsLoadedTwiceAndReplays() {
    TestPipeline pipeline =
        TestPipeline.inMemory()
            .configure(
                "columns: {event_time: {type: timestamp, from: $file}, s: string, t: string}");
    pipeline.land("2017011200-1.csv", "s,t\nnorth,a\nsouth,north\n");
    pipeline.land("2017011201-1.csv", "s,t\nnorth,a\nsouth,north\n");

    pipeline.ok("load");
    pipeline.ok("erase", "--column", "s", "--value", "north", "--reason", "asked");

    pipeline.ok("verify", "--deep");
    assertThat(pipeline.query("SELECT s FROM " + pipeline.table()).findValuesAsText("s"))
        .containsExactly("south", "south");
  }

  @Test
  void eraseFindsAWrappedNumberInARecordThatWasDropped() throws Exception {
    TestPipeline pipeline =
        TestPipeline.inMemory()
            .configure(
                "columns: {event_time: timestamp, id: bigint, s: string}\n"
                    + "source: {drop: [{field: s, equals: dropped}]}");
    String record = "{'event_time':{'$date':1484179200000},'id':{'$numberLong':'%s'},'s':'%s'}\n";
    String records =
        record.replaceFirst("%s", "7").replace("%s", "dropped")
            + record.replaceFirst("%s", "8").replace("%s", "kept");
    pipeline.land("2017011200-1.json", records.replace('\'', '"'));
    pipeline.ok("load");

    pipeline.ok("erase", "--column", "id", "--value", "7", "--reason", "asked");

    try (Stream<Path> files = Files.walk(pipeline.path("state/archive"))) {
      assertThat(files.filter(Files::isRegularFile).map(TestFiles::read))
          .anyMatch(text -> text.contains("\"kept\""))
          .noneMatch(text -> text.contains("\"dropped\""));
    }
  }
}
