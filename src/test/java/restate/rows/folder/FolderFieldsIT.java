package restate.rows.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import restate.testing.CheckRunner;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class FolderFieldsIT {
  private static final String CONFIGURATION =
      """
      columns: {event_time: timestamp, country: string, item: string}
      source: {file-pattern: 'dt=(?<period>[0-9]+)/.*', archive: move}
      """;

  private final TestPipeline pipeline = TestPipeline.inMemory().configure(CONFIGURATION);

  @Test
  void folderFieldsOutliveAStragglerAnErasureAndAReprocess() {
    String rows = CheckRunner.TIME + "\tlamp\n" + CheckRunner.TIME + "\tdesk\n";
    pipeline.land("dt=2017011200/country=DE/000000_0", rows);
    pipeline.land("dt=2017011200/country=FR/000000_0", rows);
    pipeline.ok("load");
    pipeline.land("dt=2017011200/country=A%2FB/000000_0", CheckRunner.TIME + "\tchair\n");
    pipeline.ok("load");
    assertThat(rows()).containsExactly("A/B chair", "DE desk", "DE lamp", "FR desk", "FR lamp");

    pipeline.ok("erase", "--column", "item", "--value", "lamp", "--reason", "asked");
    pipeline.ok("erase", "--column", "country", "--value", "A/B", "--reason", "asked");
    pipeline.ok("reprocess", "--all");

    assertThat(rows()).containsExactly("DE desk", "FR desk");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void erasingOneFolderNeverTakesTheRowsOfAnotherWithTheSameBytes() {
    pipeline.land("dt=2017011200/country=DE/000000_0", CheckRunner.TIME + "\tlamp\n");
    pipeline.land("dt=2017011200/country=FR/000000_0", CheckRunner.TIME + "\tlamp\n");
    pipeline.ok("load");
    String[] erase = {"erase", "--column", "country", "--value", "DE", "--reason", "asked"};

    pipeline.run(erase).exits(4).says("have the same bytes", "delete it");
    assertThat(rows()).containsExactly("DE lamp", "FR lamp");

    TestFiles.files(pipeline.path("state/archive")).forEach(TestFiles::delete);
    pipeline.ok(erase);
    assertThat(rows()).containsExactly("FR lamp");
  }

  @Test
  void laterFileWithTheBytesOfAnErasedFolderIsNotErasedWithIt() {
    String row = CheckRunner.TIME + "\tlamp\n";
    pipeline.land("dt=2017011200/country=DE/000000_0", row);
    pipeline.ok("load");
    pipeline.json("erase", "--column", "country", "--value", "DE", "--reason", "asked");
    assertThat(rows()).isEmpty();

    Path later = pipeline.land("dt=2017011200/country=FR/000000_0", row);
    pipeline.run("load").exits(3).says("share one archived copy");
    TestFiles.write(later, SampleFiles.compressed("gzip", row));
    pipeline.ok("load");
    assertThat(rows()).containsExactly("FR lamp");
  }

  private List<String> rows() {
    return pipeline
        .query("SELECT concat(country, ' ', item) AS r FROM $T")
        .findValuesAsText("r")
        .stream()
        .sorted()
        .toList();
  }
}
