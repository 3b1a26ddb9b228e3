package restate.table.hive.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.ChildProcess;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Every type of value is read back as it was loaded, from ORC files and through the server. */
class TableReaderIT {
  private static final String COLUMNS =
      """
      columns:
        event_time: timestamp
        flag: boolean
        small: smallint
        single: float
        exact: decimal(38,10)
        price: decimal(9,2)
        fixed: char(4)
        bytes: binary
        day: date
        early: timestamp
        list: array<string>
        weights: map<double,array<float>>
        pair: struct<at:timestamp,code:char(3),flag:boolean,price:decimal(5,2)>
      """;
  private static final String ROWS =
      """
      {"event_time": "2017-01-11 22:00:00.123456789", "flag": true, "small": -3, "single": 0.1, \
      "exact": 1234567890123456789012345678.01, "price": -1.50, "fixed": "é", "bytes": "AP8=", \
      "day": "1500-02-28", "early": "1969-12-31 23:59:58.5", "list": ["a\\"\\n:,", null, "", "null"], \
      "weights": {"-1.5": [0.1, null], "2e300": []}, \
      "pair": {"at": "2017-03-26 02:30:00", "code": "a", "flag": false, "price": 1}, "blobs": ["AP8=", "", null]}
      {"event_time": "2017-01-11 22:30:00", "list": [], "weights": {}, "pair": {}}
      {"event_time": "2017-01-11 23:00:00", "early": "0001-01-01 00:00:00"}
      """;

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @CsvSource({"route: staged, false", "layout: acid, true"})
  void tableHasTheRowsOfItsFiles(String kind, boolean throughServer) {
    pipeline
        .configure(COLUMNS + "  blobs: array<binary>\n" + kind)
        .land("2017011200-1.jsonl", ROWS);
    pipeline.ok("load");

    try (ChildProcess verify = pipeline.start("verify", "--deep", "--verbose")) {
      assertThat(verify.end().exits(0).err().contains("SELECT CAST(`event_time`"))
          .isEqualTo(throughServer);
    }
  }

  @Test
  @Tag("slow")
  void deltaCopyHasTheRowsOfTheTable() {
    pipeline.configure(COLUMNS + "  blobs: array<binary>\ndelta: {location: lake}");
    pipeline.land("2017011200-1.jsonl", ROWS);
    pipeline.ok("load");

    assertThat(pipeline.json("verify", "--deep").each("differences", "message")).isEmpty();
  }

  @Test
  void rowsThatLostTheirFileAreCopiedExactly() {
    pipeline.configure(COLUMNS + "  blobs: array<binary>\nroute: direct\nsource: {archive: move}");
    pipeline.land("2017011200-1.jsonl", ROWS);
    pipeline.ok("load");
    JsonNode loaded = pipeline.query("SELECT *, base64(blobs[0]) FROM $T");
    TestFiles.delete(pipeline.path("state/archive"));

    pipeline.ok("reprocess", "--process-time", "2017011200", "--empty");
    pipeline.ok("rollback", "--process-time", "2017011200");

    assertThat(pipeline.query("SELECT *, base64(blobs[0]) FROM $T")).isEqualTo(loaded);
  }

  @Test
  void rowFromBefore1970IsFoundInItsOwnEventHour() {
    TestPipeline old =
        TestPipeline.create()
            .configure("route: direct\nevent-time: day\ncolumns: {name: string, day: date}");
    old.land("2017011200-1.txt", "a\t1969-12-31\nb\t2017-01-11\n");
    old.ok("load");
    old.ok("verify", "--deep");
  }
}
