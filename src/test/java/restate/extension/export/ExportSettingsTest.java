package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.TestPipeline;

class ExportSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://h:5432/db?user=a@b&password=p@ss | jdbc:postgresql://h:5432/db
          jdbc:postgresql://etl:hunter2;x@h/db | jdbc:postgresql://h/db
          jdbc:postgresql://etl:hunter2==@h/db | jdbc:postgresql:
          jdbc:postgresql://etl:hunter/2=x@h/db | jdbc:postgresql:
          jdbc:postgresql://etl:p@hunter,2=x@h/db | jdbc:postgresql:
          jdbc:postgresql://[::1]:5432/db?user=a@b | jdbc:postgresql://[::1]:5432/db
          jdbc:postgresql://a:1,b:2/db?user=a@b | jdbc:postgresql://a:1,b:2/db
          jdbc:oracle:thin:etl/hunter,2=x@h:1521/db | jdbc:oracle:thin:
          jdbc:teradata://h/USER=u,PASSWORD=hunter2,DATABASE=d | jdbc:teradata://h
          jdbc:mysql://(host=h,password=hunter2)/db | jdbc:mysql://
          jdbc:sqlserver://h:1433;password={a;b@c} | jdbc:sqlserver://h:1433
          jdbc:db2://h:50000/db:password=hunter2; | jdbc:db2://h:50000/db
          jdbc:oracle:thin:etl/hunter2@h:1521/db | jdbc:oracle:thin:h:1521/db
          """)
  void serverIsNamedWithoutAPassword(String url, String server) {
    assertThat(at(url).server()).isEqualTo(server);
  }

  @Test
  void destinationChangesWithAParameterButNotWithThePassword() {
    assertThat(at("jdbc:postgresql://h/db?currentSchema=a&password=old").destination())
        .isEqualTo(at("jdbc:postgresql://h/db?currentSchema=a&password=new").destination())
        .isNotEqualTo(at("jdbc:postgresql://h/db?currentSchema=b&password=old").destination());
  }

  @ParameterizedTest
  @CsvSource({
    "h/db, h/db, 2",
    "h/db?user=a, h/db?user=b, 2",
    "h/db, other/db, 0",
    "etl:hunter2==@h/db, etl:hunter2==@h/db, 2",
    "etl:hunter2==@h/db, etl:hunter2==@other/db, 0"
  })
  void twoRollupsMayShareATableNameButNotATable(
      String first, String second, int exit, @TempDir Path folder) {
    String rollup =
        "{window: fixed 1h, measures: {n: count(*)}, export: {table: t, url: 'jdbc:postgresql://SERVER'}}";
    String said =
        new TestPipeline(folder)
            .configure(
                "rollups: {a: "
                    + rollup.replace("SERVER", first)
                    + ", b: "
                    + rollup.replace("SERVER", second)
                    + "}")
            .run("history")
            .exits(exit)
            .err();

    assertThat(said.contains("another rollup is exported to")).isEqualTo(exit == 2);
    assertThat(said).doesNotContain("hunter2");
  }

  private static ExportSettings at(String url) {
    return new ExportSettings(
        "r",
        url,
        Optional.empty(),
        "t",
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Duration.ZERO,
        false);
  }
}
