package restate.table.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.storage.Workers;
import restate.testing.CommandResult;
import restate.testing.Database;
import restate.testing.Event;
import restate.testing.Postgres;
import restate.testing.SharedHive;
import restate.testing.TestPipeline;

/** Commands on tables in a JDBC catalog, on SQLite and on a real PostgreSQL. */
class JdbcCatalogIT {
  private static final String LOGIN = ", jdbc.user: etl, jdbc.password-env: DB_PASSWORD";

  private static Postgres started;

  @AfterAll
  static void stop() {
    if (started != null) {
      started.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void runsThatStartTogetherCreateOneCatalog(boolean onPostgres) {
    String uri = onPostgres ? newDatabase("race") : newSqliteFile();
    List<TestPipeline> sites = Stream.generate(() -> site(uri, LOGIN)).limit(4).toList();
    sites.forEach(site -> site.land(0, Event.of(0, 3, 1)));
    ExecutorService rivals = Executors.newCachedThreadPool();
    Workers.map(sites, site -> site.ok("load"), rivals);
    rivals.shutdown();
    sites.forEach(site -> site.expect(Map.of(0, Event.of(0, 3, 1))));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lookingCreatesNothing(boolean onPostgres) throws SQLException {
    String uri = onPostgres ? newDatabase("look") : newSqliteFile();
    TestPipeline site = site(uri, LOGIN + ", jdbc.schema-version: V1");
    site.land(0, Event.of(0, 3, 1));
    try (Connection database = DriverManager.getConnection(uri, "etl", Database.PASSWORD)) {
      site.ok("load", "--dry-run");
      site.ok("status");
      assertThat(hasColumn(database, "table_name")).isFalse();
      site.ok("load");
      assertThat(hasColumn(database, "iceberg_type")).isTrue();
    }
    site.expect(Map.of(0, Event.of(0, 3, 1)));
  }

  @Test
  void catalogKeepsItsSchemaAndWorksAfterAnotherEngineHasUpgradedIt() throws SQLException {
    String uri = newSqliteFile();
    TestPipeline site = site(uri, "");
    List<Event> first = site.land(0, Event.of(0, 3, 1));
    site.ok("load");
    try (Connection database = DriverManager.getConnection(uri);
        Statement statement = database.createStatement()) {
      assertThat(hasColumn(database, "iceberg_type")).isFalse();
      statement.execute("ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5)");
    }
    List<Event> second = site.land(1, Event.of(1, 3, 1));
    site.ok("load");
    site.expect(Map.of(0, first, 1, second));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void catalogThatHasTheTableIsFoundWithoutItsName(boolean onPostgres) {
    String uri = onPostgres ? newDatabase("names") : newSqliteFile();

    TestPipeline site = site(uri, LOGIN + ", name: prod");
    List<Event> first = site.land(0, Event.of(0, 3, 1));
    site.ok("load");
    TestPipeline neighbour = site(uri, LOGIN);
    List<Event> others = neighbour.land(0, Event.of(0, 2, 1));
    neighbour.ok("load");
    configure(neighbour, uri, LOGIN + ", name: prod").expect(Map.of(0, others));

    TestPipeline twin = site(uri, LOGIN + ", name: dev");
    twin.land(0, Event.of(0, 1, 1));
    twin.ok("load");
    List<Event> second = site.land(1, Event.of(1, 3, 1));
    configure(site, uri, LOGIN).ok("load");
    assertThat(site.run("status").exits(0).out()).contains("load_catalog(\"prod\"");
    configure(site, uri, LOGIN + ", name: prod").expect(Map.of(0, first, 1, second));

    twin.ok("load", "--table", site.table(), "--state", "twin-state");
    configure(site, uri, LOGIN).run("verify").exits(2).says("dev", "prod", "iceberg.catalog.name");
  }

  @Test
  void variablesGiveTheTypeTheNameAndRelativePaths() {
    TestPipeline site =
        TestPipeline.onIceberg()
            .with("URI", "jdbc:sqlite:lake.db")
            .with("FOLDER", "lake-files")
            .with("NAME", "prod");
    site.configure(
        TestPipeline.COLUMNS
            + "iceberg: {catalog: {type-env: KIND, uri-env: URI, warehouse-env: FOLDER, name-env: NAME}}");
    List<Event> events = site.land(0, Event.of(0, 3, 1));
    site.run("load").exits(2).says("type-env names is not set");
    assertThat(site.with("KIND", "pw1").run("load").exits(2).says("rest, hive or jdbc").err())
        .doesNotContain("pw1");
    site.with("KIND", "jdbc").ok("load");
    assertThat(site.path("lake-files")).isNotEmptyDirectory();
    configure(site, "jdbc:sqlite:lake.db", ", name: prod").expect(Map.of(0, events));
  }

  @Test
  void loadOutlastsARestartOfTheDatabase() {
    TestPipeline site = site(newDatabase("restart"), LOGIN);
    List<Event> events = site.land(0, Event.of(0, 3, 1));
    Progress restart =
        (step, subject) -> {
          if (step == Progress.Step.INTENT) {
            postgres().stop();
            postgres().start();
          }
        };
    site.run(restart, "load").exits(0);
    site.expect(Map.of(0, events));
  }

  @Test
  void userWhoMayOnlyReadIsRefusedAndTheNextRunFinishes() {
    String uri = newDatabase("rights");
    TestPipeline site = site(uri, LOGIN);
    List<Event> first = site.land(0, Event.of(0, 3, 1));
    site.ok("load");
    postgres()
        .sql(
            "CREATE ROLE reader LOGIN PASSWORD '"
                + Database.PASSWORD
                + "' IN ROLE pg_read_all_data");
    List<Event> second = site.land(1, Event.of(1, 3, 1));
    configure(site, uri, LOGIN.replace("etl", "reader")).ok("verify");
    site.run("load").exits(2).says("permission denied", "rights");
    configure(site, uri, LOGIN).ok("load");
    site.expect(Map.of(0, first, 1, second));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "$URL?user=etl&password=zq9 | password authentication failed",
        "$URL?user=etl | password",
        "$URL-gone?user=etl&password=" + Database.PASSWORD + " | does not exist",
        "$URL/too/deep?password=zq9 | uri",
        "jdbc:postgresql://etl:zq9@127.0.0.1/db | jdbc.password-env",
        "jdbc:nothing://127.0.0.1/db?password=zq9 | No suitable driver",
        "postgresql+psycopg2://127.0.0.1/db | must be like",
        "jdbc:sqlite:restate.yaml | not a database"
      })
  void wrongSettingIsExit2AndShowsNoPassword(String uri, String message) {
    TestPipeline site = site(uri.replace("$URL", postgres().url()), "");
    site.land(0, Event.of(0, 3, 1));
    CommandResult result = site.json("load", "--verbose").exits(2).says(message);
    assertThat(result.out() + result.err()).doesNotContain("zq9", Database.PASSWORD);
  }

  private static Postgres postgres() {
    assumeTrue(Postgres.programs().isPresent(), "PostgreSQL is installed");
    if (started == null) {
      started = new Postgres(false);
    }
    return started;
  }

  private static String newDatabase(String name) {
    postgres().sql("CREATE DATABASE " + name);
    return postgres().url().replaceFirst("/postgres$", "/" + name);
  }

  private static String newSqliteFile() {
    return "jdbc:sqlite:" + SharedHive.newFolder("catalog-").resolve("catalog.db");
  }

  private static TestPipeline site(String uri, String more) {
    return configure(TestPipeline.onIceberg().with("DB_PASSWORD", Database.PASSWORD), uri, more);
  }

  private static TestPipeline configure(TestPipeline site, String uri, String more) {
    String catalog = "{type: jdbc, uri: '" + uri + "', warehouse: warehouse" + more + "}";
    return site.configure(TestPipeline.COLUMNS + "iceberg: {catalog: " + catalog + "}");
  }

  private static boolean hasColumn(Connection database, String column) throws SQLException {
    try (ResultSet found =
        database.getMetaData().getColumns(null, null, "iceberg_tables", column)) {
      return found.next();
    }
  }
}
