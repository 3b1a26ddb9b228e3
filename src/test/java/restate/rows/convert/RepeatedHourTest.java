package restate.rows.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.config.TableSettings;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.StorageLimits;
import restate.rows.RowReader;
import restate.testing.CheckRunner;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** In Berlin, 02:00 to 03:00 on 29 October 2017 was 00:00 to 01:00 UTC, and then 01:00 to 02:00. */
class RepeatedHourTest {
  private static final String BERLIN = "zone: Europe/Berlin, ";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "name-zone: UTC | 2017102900 | 02:30 | 00:30",
        "name-zone: UTC | 2017102901 | 02:30 | 01:30",
        "name-zone: UTC | 2017102902 | 02:59 | 01:59",
        "name-zone: UTC, repeated-hour: first | 2017102901 | 02:30 | 01:30",
        "name-zone: UTC, period: 15m | 201710290100 | 02:05 | 01:05",
        "name-zone: UTC, period: 15m | 201710290100 | 02:59 | 00:59",
        "name-zone: UTC, time-format: 'yyyy-MM-dd HH:mm:ss' | 2017102901 | 02:30 | 01:30",
        "period: 1h | 2017102903 | 02:59 | 01:59",
        "repeated-hour: first | 2017102902 | 02:30 | 00:30",
        "repeated-hour: second | 2017102902 | 02:30 | 01:30"
      })
  void periodSaysWhichIsMeant(String keys, String period, String local, String utc) {
    CheckRunner checker =
        new CheckRunner(folder, "other: timestamp").source(BERLIN + keys).inPeriod(period);
    String time = "2017-10-29 " + local + ":00";
    String row = "[`2017-10-29T%s:00Z`,`2017-10-29T%s:00Z`]".replace("%s", utc);

    assertThat(checker.rows(time + "\t" + time + "\n")).containsExactly(row);
    assertThat(checker.rows("{\"event_time\":\"%s\",\"other\":\"%s\"}\n".replace("%s", time)))
        .containsExactly(row);
  }

  @ParameterizedTest
  @CsvSource({"period: 1h, 2017102902", "period: 1d, 20171029", "name-zone: UTC, 2017103005"})
  void periodThatDoesNotTellIsRefused(String keys, String period) {
    new CheckRunner(folder, "s: string")
        .source(BERLIN + keys)
        .inPeriod(period)
        .check("2017-10-29 02:30:00\tx\n")
        .exits(3)
        .says("occurs twice", "source.repeated-hour");
  }

  @Test
  void fastAndGeneralPathsAgreeAndStoredFilesKeepTheirRows() {
    new TestPipeline(folder)
        .configure(
            "columns: {event_time: timestamp, s: string}\nsource: {" + BERLIN + "name-zone: UTC}");
    TableSettings settings = TestSettings.read(folder, Map.of()).table();
    ReadSpec today = settings.readSpec(settings.columns());
    ReadSpec stored = today.withSettings(today.read().withoutLocalTimes());
    TestFiles.write(
        folder.resolve("file"),
        "2017-10-29 02:30:00\tx\n2017-10-29 03:00:00\tx\n2017-10-28 18:00:00 PDT\tx\n");

    assertThat(stored.readsLike(today)).isTrue();
    for (boolean fast : List.of(true, false)) {
      assertThat(read(today, fast))
          .containsExactly("2017-10-29T01:30:00Z", "2017-10-29T02:00:00Z", "2017-10-29T01:00:00Z");
      assertThat(read(stored, fast))
          .containsExactly("2017-10-29T00:30:00Z", "2017-10-29T02:00:00Z", "reject");
    }
  }

  private List<String> read(ReadSpec readSpec, boolean fast) {
    List<String> times = new ArrayList<>();
    RowReader.read(
        InputFile.of(
            TestLocations.of(folder.resolve("file")).stat().orElseThrow(),
            ReadHints.fresh(Optional.of(new PeriodId("2017102901")))),
        readSpec,
        new RowShape(readSpec.columns(), "event_time", Grain.HOUR, StorageLimits.of(null)),
        new RowSink() {
          @Override
          public void rows(RowBatch rows) {
            rows.forEach(row -> times.add(row.eventTime().toString()));
          }

          @Override
          public void reject(Reject reject) {
            times.add("reject");
          }
        },
        fast);
    return times;
  }
}
