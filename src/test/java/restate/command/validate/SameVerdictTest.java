package restate.command.validate;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestPipeline;

/** {@code validate}, {@code check} and {@code load} agree on a configuration, and start no Hive. */
class SameVerdictTest {
  @TempDir Path folder;

  /** The columns are on line 4, unless the case has its own. A ^ ends a line. */
  private TestPipeline site(String yaml) {
    String columns =
        yaml.contains("columns: {") ? "" : "columns: {id: string, event_time: timestamp, n: int}\n";
    TestPipeline site = new TestPipeline(folder).configure(columns + yaml.replace(" ^ ", "\n"));
    site.land("2017011200-1.json", "{\"id\": \"a\", \"event_time\": \"2017-01-12 00:00:00\"}\n");
    return site;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          5 | Did you mean layout        | layuot: iceberg ^ iceberg: {keep: 1d}
          5 | layout cannot be           | layout: icebreg ^ iceberg: {keep: 1d}
          5 | no column "ts"             | event-time: ts
          5 | n is int                   | event-time: n
          4 | no column "event_time"     | columns: {id: string, ts: timestamp}
          4 | columns.event_time cannot  | columns: {id: string, event_time: timstamp} ^ unique: {key: id}
          4 | columns.id.type cannot     | columns: {id: {type: strng}, event_time: date} ^ unique: {key: id}
          5 | the columns are            | unique: {key: [di]}
          5 | unique.keep cannot be      | unique: {key: id, keep: lats, by: n}
          6 | at least unique.within     | unique: {key: id, keep: last} ^ retention: {archive: 1h}
          4 | must be a string           | columns: {id: {type: int, mask: hmac}, event_time: date}
          4 | cannot be used             | columns: {id: {type: int, sql: "1 +"}, event_time: date}
          5 | needs a field              | source: {drop: [{field: id}]}
          5 | matches cannot be          | source: {drop: [{field: id, matches: "("}]}
          5 | cannot be used             | source: {drop: [{sql: "m > 1"}]}
          5 | needs a group              | source: {file-pattern: ".*"}
          5 | line-pattern cannot be     | source: {format: regex, line-pattern: "("}
          5 | there is no file           | source: {protobuf: {descriptor: no.desc, message: a.B}}
          5 | not a column               | expect: {not-null: {di: 90%}}
          5 | name one of the columns    | partition-by: [country]
          5 | cannot go with grain: day  | partition-by: [{name: h, time: yyyyMMddHH}] ^ grain: day
          5 | needs a time key           | partition-by: [id] ^ retention: {table: 30d}
          6 | needs stored-as: orc       | layout: acid ^ stored-as: parquet
          6 | layout: files needs        | layout: files ^ stored-as: textfile
          6 | its layout is acid         | layout: acid ^ route: direct
          6 | neither orc nor parquet    | stored-as: textfile ^ route: direct
          6 | would read no rows         | layout: acid ^ location: _hidden/t
          4 | Hive cannot keep           | columns: {event_time: date, z: timestamp with local time zone}
          4 | to Parquet                 | columns: {event_time: date, a b: int} ^ layout: files
          4 | Iceberg cannot partition   | columns: {id: string, event_time: string} ^ layout: iceberg
          4 | it cannot have id          | columns: {id: varchar(3), event_time: date} ^ layout: iceberg
          6 | refuses format-version     | layout: iceberg ^ iceberg: {properties: {format-version: 9}}
          6 | could not find column m    | layout: iceberg ^ iceberg: {properties: {write.metadata.metrics.column.m: full}}
          6 | refuses history.expire     | layout: iceberg ^ iceberg: {properties: {history.expire.min-snapshots-to-keep: x}}
          6 | as Parquet                 | layout: iceberg ^ stored-as: orc
          6 | thrift://HOST              | layout: iceberg ^ iceberg: {catalog: {type: hive, uri: x}}
          6 | needs Hive                 | layout: iceberg ^ view: v
          6 | needs Hive                 | layout: iceberg ^ rollups: {r: {window: fixed 1h, measures: {c: count(*)}}}
          5 | no column kind             | rollups: {r: {window: fixed 1h, by: [id, kind], measures: {c: count(*)}}}
          5 | no column m (              | rollups: {r: {window: fixed 1h, measures: {c: sum(m)}}}
          5 | no column m (              | rollups: {r: {window: fixed 1h, where: n > 1 and m = 2, measures: {c: sum(n)}}}
          5 | rollups.r.window cannot be | rollups: {r: {window: hourly, measures: {c: count(*)}}}
          5 | needs a JDBC url           | rollups: {r: {window: fixed 1h, measures: {c: count(*)}, export: {table: t}}}
          4 | no Delta copy              | columns: {event_time: date, a b: int} ^ delta: {location: d}
          6 | overlaps                   | location: t ^ delta: {location: t/d}
          5 | lies in the landing        | delta: {location: landing/d}
          5 | lies in the landing        | staging: landing/s
          5 | lies in the table's        | location: state
          4 | state cannot be on gs      | state: gs://bucket/state
          5 | a state folder of its own  | mirror: {of: state}
          5 | needs servers and a topic  | kafka: {topic: t}
          5 | number of bytes            | yarn: {settings: {mapreduce.input.fileinputformat.split.maxsize: 1g}}
          5 | horizon must be            | completeness: {horizon: 30m, markers: m}
          5 | go together                | hive: {principal: me}
          5 | zooKeeperHA                | hive: {url: "jdbc:hive2://127.0.0.1:1/;serviceDiscoveryMode=zooKeeperHA"}
          """)
  void allRefuseWithTheSameLine(int line, String words, String yaml) {
    TestPipeline site = site(yaml);

    String found = site.run("validate").exits(2).err();

    assertThat(found)
        .startsWith(site.path("restate.yaml") + ", line " + line + ": ")
        .contains(words)
        .endsWith("\n1 fault.\n");
    String fault = found.replace("1 fault.\n", "");
    assertThat(site.run("check", "landing").exits(2).err()).isEqualTo(fault);
    assertThat(site.run("load").exits(2).err()).isEqualTo(fault);
    assertThat(site.path(".restate")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "layout: acid",
        "layout: iceberg ^ iceberg: {properties: {format-version: 1, write.metadata.metrics.column.process_time: full}}",
        "layout: iceberg ^ partition-by: [id] ^ retention: {table: 30d}",
        "layout: files ^ partition-by: [{name: dt, type: date}] ^ grain: day ^ route: direct",
        "stored-as: textfile ^ columns: {id: string, event_time: string, z: timestamp with local time zone}",
        "location: t ^ delta: {location: d} ^ view: v ^ completeness: {horizon: 3h, markers: m}",
        "rollups: {r: {window: fixed 1h, by: [ID, event_hour, process_time], measures: {c: count(distinct N)}}}",
        "rollups: {r: {window: fixed 1h, where: \"(true = (n not in (1))) and id like 'x = %'\", measures: {c: max(null)}}}",
        "source: {extra-columns: add} ^ rollups: {r: {window: fixed 1h, by: later, measures: {c: count(*)}}}"
      })
  void noneRefusesASoundOne(String yaml) {
    TestPipeline site = site(yaml);

    site.ok("validate");
    site.ok("check", "landing");
    site.ok("load", "--dry-run");
  }

  @Test
  void loadTakesAnExistingTableThatItCouldNotHaveCreated() {
    String zoned = "columns: {event_time: timestamp, z: timestamp with local time zone}";
    TestPipeline site = TestPipeline.inMemory().configure(zoned + "\nstored-as: textfile");
    site.land("2017011200-1.json", "{\"event_time\": \"2017-01-12 00:00:00\"}\n");
    site.ok("load");
    site.configure(zoned);

    site.ok("check", "landing");
    site.ok("load");
    site.configure(zoned + "\nstate: lost").run("load").exits(2).says("ledger");
  }

  @Test
  void validateRefusesAWarehouseThatTheNextLoadWouldRead() {
    site("layout: iceberg ^ iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:c', warehouse: landing/w}}")
        .run("validate")
        .exits(2)
        .says("line 6: ", "lies in the landing folder");
  }

  @Test
  void onlyValidateRefusesWhatStopsAnotherCommand() {
    TestPipeline site =
        site(
            "completeness: {horizon: 30m} ^ retention: {table: 1d} ^ "
                + "rollups: {r: {window: fixed 7d, measures: {c: count(*)}}}");

    site.run("validate").exits(2).says("line 5: completeness.horizon", "line 7: The windows");
    site.ok("load", "--dry-run");
  }
}
