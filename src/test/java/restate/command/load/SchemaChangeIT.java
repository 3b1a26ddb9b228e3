package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestPipeline;

@Tag("slow")
class SchemaChangeIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet", "textfile"})
  void appendedColumnIsNullInOlderFilesAndWidenedNumbersKeepTheirValues(String format) {
    String start = "stored-as: " + format + "\ncolumns: {event_time: timestamp, ";
    pipeline.configure(start + "n: int, f: float, d: 'decimal(4,2)', w: smallint, z: int}");
    pipeline.land("2017011200-1.txt", "2017-01-11T21:00:00Z\t1\t0.5\t1.25\t7\t8\n");
    pipeline.land("2017011201-1.txt", "2017-01-11T22:00:00Z\t2\t0.5\t1.25\t7\t8\n");
    pipeline.ok("load");

    pipeline.configure(
        start
            + "n: bigint, f: double, d: 'decimal(20,3)', w: double, z: 'decimal(12,2)', added: string}");
    pipeline.land(
        "2017011200-2.txt", "2017-01-11T21:30:00Z\t9000000000\t0.1\t1.125\t7.5\t8.25\tnew\n");
    assertThat(String.join("\n", pipeline.ok("load", "--dry-run").texts("sql")))
        .contains("ADD COLUMNS (`added` string)");
    pipeline.ok("load");

    assertThat(
            pipeline
                .run("query", "SELECT n, f, d, w, z, added FROM " + pipeline.table())
                .exits(0)
                .out()
                .lines()
                .skip(1))
        .containsExactlyInAnyOrder(
            "1\t0.5\t1.250\t7.0\t8.00\tNULL",
            "2\t0.5\t1.250\t7.0\t8.00\tNULL",
            "9000000000\t0.1\t1.125\t7.5\t8.25\tnew");
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", "2017011201", "--dry-run")
                .each("periods", "rows"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"stored-as: orc", "stored-as: parquet", "stored-as: textfile", "layout: acid"})
  void rowsOfBeforeAWideningStillEqualTheirFiles(String way) {
    String start = way + "\nsource: {max-rejects: 1}\ncolumns: {event_time: timestamp, ";
    String row = "2017-01-11T21:00:00Z\t%s\t%s\t1.25\t7\t8\t9\n";
    pipeline.configure(
        start + "n: int, f: float, d: 'decimal(4,2)', w: smallint, z: int, t: tinyint}");
    pipeline.land(
        "2017011200-1.txt",
        row.replaceFirst("%s\t%s", "1\t0.1")
            + row.replaceFirst("%s\t%s", "2\t3.14159265358979")
            + row.replaceFirst("%s\t%s", "9000000000\t1"));
    pipeline.ok("load");
    pipeline.configure(
        start + "n: bigint, f: double, d: 'decimal(20,3)', w: double, z: 'decimal(12,2)', t: int}");
    pipeline.land("2017011201-1.txt", row.replaceFirst("%s\t%s", "3\t0.1"));
    pipeline.ok("load");

    pipeline.ok("verify", "--deep");

    pipeline.query(
        way.contains("acid")
            ? "UPDATE $T SET f = 0.2 WHERE n = 1"
            : "INSERT OVERWRITE TABLE $T PARTITION (event_year, event_month, event_day, event_hour, process_time)"
                + " SELECT event_time, n, if(n = 1, 0.2, f), d, w, z, t, event_year, event_month, event_day, event_hour, process_time FROM $T");
    assertThat(pipeline.json("verify", "--deep").exits(6).each("differences", "process_time"))
        .containsExactly("2017011200");
  }

  @Test
  void rowsOfBeforeAWideningInHiveStillEqualTheirFiles() {
    pipeline.configure(
        "columns: {event_time: timestamp, n: int, v: 'varchar(3)', d: 'decimal(9,2)'}");
    pipeline.land("2017011200-1.txt", "2017-01-11T21:00:00Z\t007\tabc\t1.1\n");
    pipeline.ok("load");
    pipeline.query("ALTER TABLE $T CHANGE n n string CASCADE");
    pipeline.query("ALTER TABLE $T CHANGE v v string CASCADE");
    pipeline.query("ALTER TABLE $T CHANGE d d double CASCADE");

    pipeline.configure("").ok("verify", "--deep");
  }

  @Test
  void anyOtherChangeIsRefusedAndInitDescribesTheTable() {
    HandMadeTable.create(pipeline, "EXTERNAL", "timestamp", "'a'='b'");
    pipeline.land(0, Event.of(0, 3, 1));

    pipeline
        .configure(TestPipeline.COLUMNS.replace("play_time_ms: bigint", "play_time_ms: int"))
        .run("load")
        .exits(2)
        .says("bigint in the table and int");
    pipeline
        .configure(TestPipeline.COLUMNS.replace("event_type:", "added: int, event_type:"))
        .run("load")
        .exits(2)
        .says("no column added");
    pipeline
        .configure(TestPipeline.COLUMNS.replace("buffer_time_ms", "renamed"))
        .run("load")
        .exits(2)
        .says("columns lacks buffer_time_ms");

    pipeline.ok("init", "--table", pipeline.table(), "--config", "new.yaml");
    assertThat(pipeline.ok("load", "--config", "new.yaml").each("periods", "rows"))
        .containsExactly("3");
  }
}
