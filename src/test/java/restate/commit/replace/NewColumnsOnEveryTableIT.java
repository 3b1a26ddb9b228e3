package restate.commit.replace;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** {@code source.extra-columns: add}, on Hive's layouts and routes and on Iceberg. */
@Tag("slow")
class NewColumnsOnEveryTableIT {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "layout: iceberg",
        "route: staged",
        "route: direct",
        "layout: acid",
        "layout: files\npartition-by: [{name: dt, time: yyyy-MM-dd}]"
      })
  void tableGainsColumnsAndKeepsThemThroughItsLife(String way) {
    TestPipeline site = way.contains("iceberg") ? TestPipeline.onIceberg() : TestPipeline.create();
    NewFieldsSite feed =
        new NewFieldsSite(site.configure(NewFieldsSite.configuration("", "") + way));
    feed.land(0, "a,`geo`:{`city`:`Rome`}");
    assertThat(feed.added("load")).containsExactly("geo struct<city:string>");

    feed.landAs(Event.period(0) + "-2.json", "b,`geo`:{`zip`:`001`},`größe`:2,`dt`:`own`");
    feed.land(1, "c,`select`:1.5,`user`:`gone`", "d,`select`:2");
    assertThat(feed.added("load", "--dry-run")).hasSize(5);
    assertThat(feed.everything()).doesNotContain("select");
    Crash.at(site, Progress.Step.INTENT, 1, "load");
    site.ok("load");
    String dt = way.contains("dt") ? "dt_2" : "dt";
    assertThat(feed.rows(dt)).containsExactly("a null", "b own", "c null", "d null");
    assertThat(feed.everything()).contains("Rome", "001", "\"größe\":2", "\"select\":1.5");

    site.ok("compact", "--all");
    site.ok("erase", "--column", "user", "--value", "gone", "--reason", "test");
    site.ok("rollback", "--process-time", Event.period(0));
    assertThat(feed.rows(dt)).containsExactly("a null", "d null");
    site.ok("verify", "--deep");

    String before = feed.everything();
    TestFiles.delete(site.path("state"));
    TestFiles.delete(site.path("landing"));
    feed.land(2, "e,`dt`:`again`");
    site.ok("adopt");
    assertThat(feed.everything()).isEqualTo(before);
    assertThat(feed.added("load")).isEmpty();
    assertThat(feed.rows(dt)).contains("e again");
  }

  @Test
  void viewRollupDeltaCopyAndIcebergMirrorFollow() {
    TestPipeline site = TestPipeline.create();
    String yaml =
        NewFieldsSite.configuration("", "")
            + "route: direct\ndelta: {location: lake}\nview: "
            + site.table()
            + "_v\n";
    NewFieldsSite feed = new NewFieldsSite(site.configure(yaml));
    TestPipeline mirror =
        TestPipeline.onIceberg().configure("mirror: {of: " + site.path("state") + "}");
    feed.land(0, "a,`geo`:{`city`:`Rome`}");
    site.ok("load");
    mirror.ok("load");
    feed.land(1, "b,`geo`:{`zip`:`001`},`cents`:5");
    site.ok("load");
    mirror.ok("load");

    site.configure(yaml + "rollups: {r: {window: fixed 1d, measures: {total: sum(cents)}}}");
    feed.land(2, "c,`cents`:2,`more`:true");
    site.ok("load");

    assertThat(site.query("SELECT total FROM $T_r").findValuesAsText("total")).containsExactly("7");
    assertThat(site.query("SELECT * FROM $T_v").toString())
        .contains("\"cents\":5", "\"more\":true");
    assertThat(TestFiles.files(site.path("lake/_delta_log")))
        .filteredOn(file -> file.toString().endsWith(".json"))
        .anyMatch(file -> TestFiles.read(file).contains("\\\"more\\\""));
    site.ok("verify", "--deep");
    mirror.ok("load");
    assertThat(new NewFieldsSite(mirror).rows("cents")).containsExactly("a null", "b 5", "c 2");
    mirror.ok("verify", "--deep");
  }
}
