package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.TestPipeline;

/** Exports to a real MySQL, through a driver that the distribution does not have. */
@Tag("peers")
class MySqlExportIT {

  @Test
  void driverFromItsOwnJarKeepsEveryTypeAndTellsKeysApart() {
    TestPipeline pipeline = TestPipeline.create();
    try (MySql mysql = new MySql()) {
      AwkwardRollup.configure(pipeline, mysql.export("plays", ""));
      AwkwardRollup.land(
          pipeline, "12345678901234567890.0123456789", null, "a", "A", "a ", AwkwardRollup.TEXT);
      pipeline.start("load").end().exits(2).says("export.driver");

      String jar =
          org.mariadb.jdbc.Driver.class
              .getProtectionDomain()
              .getCodeSource()
              .getLocation()
              .getPath();
      AwkwardRollup.configure(pipeline, mysql.export("plays", ", driver: " + jar));
      pipeline.start("load").end().exits(0);
      assertThat(mysql.sql("SELECT `order` FROM plays"))
          .containsExactlyInAnyOrder("null", "a", "A", "a ", AwkwardRollup.TEXT);
      assertThat(
              mysql.sql(
                  "SELECT DISTINCT concat(window_start), price, f, hex(b), day, concat(last) FROM plays"))
          .containsExactly(
              "2017-03-12 02:00:00.000000|12345678901234567890.0123456789|0.1234567|00FF5C|1582-10-20|2017-03-12 02:30:00.123456");

      AwkwardRollup.land(pipeline, "-0.5", null, "A");
      pipeline.ok("reprocess", "--process-time", "2017031203");
      assertThat(mysql.sql("SELECT `order`, price FROM plays"))
          .containsExactlyInAnyOrder("null|-0.5000000000", "A|-0.5000000000");
      pipeline.ok("verify");

      // This table cannot hold the emoji.
      mysql.sql("ALTER TABLE plays MODIFY `order` varchar(191) CHARACTER SET latin1");
      pipeline.run("rollback", "--process-time", "2017031203").exits(4).says("column 'order'");
      assertThat(mysql.sql("SELECT count(*) FROM plays")).containsExactly("2");
    }
  }
}
