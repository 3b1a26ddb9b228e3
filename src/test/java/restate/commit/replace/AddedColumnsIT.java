package restate.commit.replace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What becomes of added columns when values, settings and the ledger change. */
class AddedColumnsIT {
  private final TestPipeline site = TestPipeline.inMemory().with("RESTATE_MASK_KEY", "key");
  private final NewFieldsSite feed = new NewFieldsSite(site).configure("", "");

  @Test
  void laterValueOfAnotherTypeIsRefusedUntilAColumnIsDeclaredForIt() {
    feed.land(0, "a,`price`:1");
    site.ok("load");
    feed.land(1, "b,`price`:1.5");
    feed.land(2, "c,`price`:3");

    site.run("load")
        .exits(3)
        .says("price was added as bigint", "price_text: {type: string, from: ");
    assertThat(feed.rows("price")).containsExactly("a 1", "c 3");

    feed.configure("price_text: {type: string, from: price}", "");
    site.ok("reprocess", "--stale");
    site.ok("load");
    assertThat(feed.rows("price, price_text"))
        .containsExactly("a null 1", "b null 1.5", "c null 3");
  }

  @Test
  void addedColumnCanBeMaskedOrIgnoredLaterAlsoInARollback() {
    feed.land(0, "a,`e_mail`:`hush1`,`phone_no`:`hush2`,`Tag`:`hush3`,`tag`:`x`");
    site.ok("load");
    feed.landAs("2017011200-2.json", "b");
    site.ok("load");

    feed.configure("tag_2: {type: string, mask: hmac}, tag: {type: string, mask: hmac}", "");
    site.run("reprocess", "--stale").exits(2).says("name that field in its from");
    feed.configure("e_mail: {type: string, mask: hmac}", "ignore-fields: [phoneNo, TAG]");
    site.run("verify").exits(6);
    site.ok("reprocess", "--stale");
    assertThat(feed.everything()).doesNotContain("hush");
    site.ok("rollback", "--process-time", Event.period(0));

    assertThat(feed.everything()).doesNotContain("hush").containsPattern("[0-9a-f]{64}");
    site.ok("verify", "--deep");
  }

  @Test
  void historyGetsTheColumnsWhenAddIsTurnedOnAndKeepsThemWhenItIsTurnedOff() {
    String columns = "columns: {id: string, event_time: timestamp}\n";
    site.configure(columns + "source: {extra-columns: ignore}");
    feed.land(0, "a,`n`:1");
    site.ok("load");

    assertThat(feed.configure("", "").added("reprocess", "--stale")).containsExactly("n bigint");
    site.configure(columns);
    feed.land(1, "b,`n`:2");
    feed.land(2, "c,`m`:3");

    site.run("load").exits(3).says("there is no column for the field");
    assertThat(feed.rows("n")).containsExactly("a 1", "b 2");
  }

  @Test
  void addedFieldMayStopComingAndColumnsCanStillBeAppended() {
    feed.land(
        0, IntStream.range(0, 12).mapToObj(at -> "a" + at + ",`once`:1").toArray(String[]::new));
    site.ok("load");
    feed.configure("later: int", "");
    feed.land(
        1, IntStream.range(0, 12).mapToObj(at -> "b" + at + ",`later`:2").toArray(String[]::new));

    assertThat(feed.added("load")).isEmpty();
    assertThat(feed.rows("once, later")).contains("a0 1 null", "b0 null 2");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLAIM", "INTENT", "PUBLISH", "COMMIT"})
  void nextRunFinishesACrash(Progress.Step step) {
    feed.land(0, "a");
    site.ok("load");
    feed.land(1, "b,`n`:1");

    Crash.at(site, step, 1, "load");
    site.ok("load");

    assertThat(feed.rows("n")).containsExactly("a null", "b 1");
    site.ok("verify", "--deep");
  }

  @Test
  void olderOrLostLedgerLearnsTheColumnsFromTheTable() {
    feed.land(0, "a");
    site.ok("load");
    site.backUpState();
    feed.land(1, "b,`N`:1,`n`:`x`");
    site.ok("load");

    site.restoreState();
    assertThat(site.ok("adopt", "--take-over").texts("warnings")).isEmpty();
    TestFiles.delete(site.path("state"));
    assertThat(site.ok("adopt").texts("warnings")).isEmpty();

    assertThat(feed.added("reprocess", "--all")).isEmpty();
    assertThat(feed.rows("n, n_2")).containsExactly("a null null", "b 1 x");
  }

  @Test
  void copyOfTheTableTakesOverItsAddedColumns() {
    feed.land(0, "a,`N`:1,`n`:`x`");
    site.ok("load");
    NewFieldsSite copy = new NewFieldsSite(site.neighbour()).configure("", "");

    copy.site().ok("adopt", "--from-table", site.table());
    copy.land(1, "b,`n`:`y`");

    assertThat(copy.added("load")).isEmpty();
    assertThat(copy.rows("n, n_2")).containsExactly("a 1 x", "b null y");
  }

  @Test
  void mirrorHasThePrimarysColumnsWhateverItLoadsFirst() {
    TestPipeline mirror =
        TestPipeline.inMemory().configure("mirror: {of: " + site.path("state") + "}");
    feed.land(1, "b,`n`:1.5,`Tag`:`x`,`tag`:`y`");
    site.ok("load");
    feed.land(0, "a,`n`:1,`geo`:{`city`:`Rome`}");
    site.ok("load");

    mirror.ok("load", "--process-time", Event.period(0));
    feed.land(2, "c,`geo`:{`zip`:`1`},`last`:true");
    site.ok("load");
    mirror.ok("load");

    assertThat(new NewFieldsSite(mirror).everything()).isEqualTo(feed.everything());
    mirror.ok("verify", "--deep");
    mirror.ok("mirror", "promote");
    NewFieldsSite promoted = new NewFieldsSite(mirror).configure("", "");
    promoted.land(3, "d,`tag`:`z`");
    assertThat(promoted.added("load")).isEmpty();
    assertThat(promoted.rows("tag_2")).contains("b y", "d z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10115 | `01067`",
        "1.5 | 9007199254740993",
        "1.5 | 0.12345678901234567890123",
        "{`n`:[1]} | {`n`:[`01`]}"
      })
  void addedColumnTakesNoNumberThatItWouldChange(String first, String later) {
    feed.land(0, "a,`v`:" + first);
    site.ok("load");
    feed.land(1, "b,`v`:" + later);

    site.run("load").exits(3).says("would lose digits", "v was added as");
  }

  @Test
  void addedColumnCanFeedAnExpressionOnceItIsDeclared() {
    feed.land(0, "a,`amount`:2,`ref`:{`$oid`:`5f1d`}");
    assertThat(feed.added("load")).containsExactly("amount bigint", "ref string");
    feed.configure("amount: bigint, cents: {type: bigint, sql: 'amount * 100'}", "");
    feed.land(1, "b,`amount`:3,`cents`:7");

    assertThat(feed.added("load")).containsExactly("cents_2 bigint");
    site.ok("reprocess", "--stale");

    assertThat(feed.rows("amount, cents, cents_2, ref"))
        .containsExactly("a 2 200 null 5f1d", "b 3 300 7 null");
    site.ok("verify", "--deep");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ignoringItsFieldEmptiesAnAddedColumnEvenWithoutTheFiles(boolean lost) {
    feed.land(0, "a,`phoneNo`:`hush`,`n`:1");
    site.ok("load");
    if (lost) {
      TestFiles.delete(site.path("state"));
      TestFiles.delete(site.path("landing/2017011200.json"));
      site.ok("adopt");
    }

    feed.configure("", "ignore-fields: [phoneNo]");
    site.run("verify").exits(6);
    site.ok("reprocess", "--stale");

    assertThat(feed.rows("phone_no, n")).containsExactly("a null 1");
    site.ok("verify", "--deep");
  }
}
