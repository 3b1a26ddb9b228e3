package restate.commit.replace;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static restate.commit.replace.NewFieldsSite.TIME;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import restate.testing.CommandResult;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** {@code source.extra-columns: add}, as it finds, names and types new fields. */
class NewColumnsIT {
  private final TestPipeline site = TestPipeline.inMemory().with("RESTATE_MASK_KEY", "key");
  private final NewFieldsSite feed = new NewFieldsSite(site).configure("", "");

  @Test
  void newFieldBecomesAColumnThatEveryCommandSees() {
    feed.land(0, "a");
    assertThat(feed.added("load")).isEmpty();
    feed.land(1, "b,`couponCode`:`X`,`n`:1", "c,`couponCode`:`gone`");

    assertThat(site.run("check", "landing").exits(0).out())
        .contains("a load would add coupon_code string, n bigint");
    assertThat(feed.added("load", "--dry-run")).containsExactly("coupon_code string", "n bigint");
    assertThat(feed.everything()).doesNotContain("coupon");
    assertThat(feed.added("load")).containsExactly("coupon_code string", "n bigint");

    assertThat(site.ok("status").json().get("stale").asInt()).isZero();
    assertThat(site.run("check", "landing").exits(0).out()).doesNotContain("would add");
    site.ok("erase", "--column", "coupon_code", "--value", "gone", "--reason", "test");
    site.ok("verify", "--deep");
    assertThat(feed.added("reprocess", "--all")).isEmpty();
    assertThat(feed.rows("coupon_code, n")).containsExactly("a null null", "b X 1");
  }

  @Test
  void periodWithoutANewFieldIsReadOnceEvenIfItHasRejects() {
    feed.configure("n: int", "max-rejects: 1").land(0, "a,`n`:1,`unset`:null", "b,`n`:`x`");
    List<String> read = new ArrayList<>();

    site.run((step, subject) -> read.add(step.name()), "load").exits(0);

    assertThat(read).containsOnlyOnce("READ");
    assertThat(feed.everything()).doesNotContain("unset");
  }

  @Test
  void typeFitsEveryValueOfTheBatchHoweverDeepItIs() {
    feed.land(
        0,
        IntStream.range(0, 30_000)
            .mapToObj(at -> "r" + at + (at == 29_990 ? ",`n`:1,`m`:2" : ""))
            .toArray(String[]::new));
    feed.land(1, "b,`n`:1.5,`m`:2.5");
    feed.land(2, "c,`m`:`many`,`late`:null", "d,`late`:true");

    assertThat(feed.added("load")).containsExactly("n double", "m string", "late boolean");
    assertThat(feed.rows("n, m")).contains("r29990 1.0 2", "b 1.5 2.5", "c null many");
  }

  @Test
  void namesAreInitsAndNeverCollide() {
    feed.configure("user_id: {type: string, from: uid}", "");
    feed.land(
        0,
        "a,`Name`:`upper`,`name`:`lower`,`process_time`:`p`,`eventHour`:7,`userId`:`u`,`?`:1",
        "b,`first-seen`:1",
        "c,`firstSeen`:2");

    assertThat(feed.added("load"))
        .containsExactly(
            "name string",
            "name_2 string",
            "process_time_ string",
            "event_hour_ bigint",
            "user_id_2 string",
            "column_9 bigint",
            "first_seen bigint");
    assertThat(
            feed.rows(
                "name, name_2, process_time_, event_hour_, user_id, user_id_2, column_9, first_seen"))
        .containsExactly(
            "a upper lower p 7 null u 1 null",
            "b null null null null null null null 1",
            "c null null null null null null null 2");
  }

  @Test
  void structsGainFieldsAndAnObjectThatAPathOpensGainsColumns() {
    feed.configure("geo: 'struct<city:string>', v: {type: int, from: meta.v}", "");
    feed.land(0, "a,`geo`:{`city`:`Rome`},`items`:[{`sku`:`s`}],`meta`:{`v`:1}");
    assertThat(feed.added("load")).containsExactly("items array<struct<sku:string>>");
    feed.land(
        1, "b,`geo`:{`zip-code`:`001`},`items`:[{`sku`:`t`,`qty`:2}],`meta`:{`v`:2,`host`:`h`}");

    assertThat(feed.added("load"))
        .containsExactly(
            "geo struct<city:string,zip_code:string>",
            "items array<struct<sku:string,qty:bigint>>",
            "meta_host string");

    assertThat(feed.everything()).contains("001", "qty");
    assertThat(feed.rows("meta_host")).containsExactly("a null", "b h");
    assertThat(site.ok("status").json().get("stale").asInt()).isZero();
    site.ok("verify", "--deep");
  }

  @Test
  void headersFoldersAndFurtherCellsAreFields() {
    site.land("2017011200.csv", "id,event_time,Unit Price,blank\na," + TIME + ",1.50,\n");
    site.land("dt=2017-01-12/shop=7/2017011201.csv", "id,event_time\nb," + TIME + "\n");
    assertThat(feed.added("load")).containsExactly("unit_price decimal(38,2)", "shop bigint");
    assertThat(feed.rows("shop")).containsExactly("a null", "b 7");

    NewFieldsSite plain = new NewFieldsSite(TestPipeline.inMemory()).configure("", "");
    plain.site().land("2017011200.tsv", "a\t" + TIME + "\n");
    plain.site().land("2017011201.tsv", "b\t" + TIME + "\t5\tx\nc\t" + TIME + "\t6\ty\n");
    assertThat(plain.added("load")).containsExactly("column_3 bigint", "column_4 string");
    assertThat(plain.rows("column_3, column_4")).containsExactly("a null null", "b 5 x", "c 6 y");
    plain.site().land("2017011202.tsv", "d\t" + TIME + "\t5\tx\ne\t" + TIME + "\t6\tstray\ttab\n");
    plain.site().run("load").exits(3).says("has 5 fields");
  }

  @Test
  void timesInTheEventTimesFormatAreTimes() {
    feed.configure("", "time-format: epoch-millis");
    site.land(
        "2017011200.csv",
        "id,event_time,sent_at,bytes\na,1484168503000,1484168504000,1484168504000\n");

    assertThat(feed.added("load")).containsExactly("sent_at timestamp", "bytes bigint");
  }

  @Test
  void restColumnDoesNotKeepAFieldFromGettingAColumn() {
    feed.configure("rest: {type: string, from: $rest}", "").land(0, "a,`n`:1");

    assertThat(feed.added("load")).containsExactly("n bigint");
    assertThat(feed.rows("n, rest")).containsExactly("a 1 null");
  }

  @Test
  void onlyRecordsThatGiveRowsAddColumns() {
    feed.configure("n: int", "max-rejects: 1, drop: {field: test, equals: true}").land(0, "a", "z");
    site.ok("load");
    site.ok("erase", "--column", "id", "--value", "erased-id", "--reason", "test");
    site.land(
        "2017011201.json",
        ("{`event_time`:`" + TIME + "`,`id`:`erased-id`,`ofErased`:1}\n").replace('`', '"'));
    feed.landAs(
        "2017011201-2.json",
        "b,`n`:`x`,`ofReject`:1",
        "c,`test`:true,`ofDropped`:1",
        "d,`test`:false,`friend`:`erased-id`");

    assertThat(feed.added("load")).containsExactly("friend string");
    assertThat(feed.rows("friend")).containsExactly("a null", "d erased-id", "z null");
  }

  @Test
  void refusedPeriodAddsNothingAndHoldsUpNoOther() {
    feed.configure("n: int", "");
    feed.land(0, "a,`shared`:1");
    feed.land(1, "b" + fields(51));
    feed.land(2, "c,`own`:1,`shared`:`text`", "d,`n`:`x`");
    feed.land(3, "e" + fields(50));

    CommandResult result =
        site.json("load")
            .exits(3)
            .says("more than 50 columns", "source.ignore-fields", "It would add own bigint");

    assertThat(NewFieldsSite.addedBy(result)).hasSize(51).startsWith("shared bigint");
    assertThat(feed.rows("shared, f49")).containsExactly("a 1 null", "e null 1");
    assertThat(feed.everything()).doesNotContain("own", "f50");
  }

  @Test
  void hiddenFieldNeverBecomesAColumn() {
    feed.configure(
        "who: {type: string, from: [user.email, mail], mask: hmac}",
        "ignore-fields: [password, ctx.ip]");
    feed.land(
        0,
        "a,`Pass_Word`:`hush1`,`user`:{`email`:`hush2`,`plan`:`pro`},`MAIL`:`hush3`,`ctx`:{`ip`:`hush4`,`os`:`x`}");

    assertThat(feed.added("load")).containsExactly("user_plan string", "ctx struct<os:string>");
    assertThat(feed.everything()).doesNotContain("hush");

    site.land("2017011201.tsv", "b\t" + TIME + "\tw\tp\tc\thush5\n");
    feed.land(2, "c,`who`:`hush6`");
    site.run("load").exits(3).says("Period 2017011201", "Period 2017011202");
    assertThat(feed.everything()).doesNotContain("hush");
  }

  @Test
  void schemasOfBinaryFilesGiveTheirTypes() {
    TestFiles.write(
        site.path("landing/2017011200.parquet"),
        SampleFiles.parquet(
            "SNAPPY",
            "required binary id (UTF8); required binary event_time (UTF8); optional int32 day (DATE); optional int64 unset;",
            row -> row.append("id", "a").append("event_time", TIME).append("day", 1)));
    TestFiles.write(
        site.path("landing/2017011201.avro"),
        SampleFiles.avro(
            "null",
            "{'name':'id','type':'string'},{'name':'event_time','type':'string'},{'name':'share','type':'double'}",
            "{'id':'b','event_time':'" + TIME + "','share':0.5}"));

    assertThat(feed.added("load")).containsExactly("day date", "share double");
    assertThat(feed.rows("share")).containsExactly("a null", "b 0.5");
  }

  @Test
  void misnamedFileWithANewFieldIsNotOverlooked() {
    feed.landAs("export.json", "a,`n`:1");

    site.run("load").exits(3).says("export.json holds rows of this table");
  }

  private static String fields(int count) {
    return IntStream.range(0, count).mapToObj(at -> ",`f" + at + "`:1").collect(joining());
  }
}
