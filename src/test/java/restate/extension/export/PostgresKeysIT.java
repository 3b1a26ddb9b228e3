package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Database;
import restate.testing.Postgres;
import restate.testing.TestPipeline;

/** What a real PostgreSQL asks of a serving table's key. */
@Tag("slow")
class PostgresKeysIT {
  private static Postgres postgres;

  private final TestPipeline pipeline =
      TestPipeline.create().with("DB_PASSWORD", Database.PASSWORD);
  private final String table = pipeline.table();

  @BeforeAll
  static void start() {
    assumeTrue(Postgres.programs().isPresent(), "PostgreSQL is installed");
    postgres = new Postgres(false);
    postgres.sql("CREATE PUBLICATION everything FOR ALL TABLES");
  }

  @AfterAll
  static void stop() {
    if (postgres != null) {
      postgres.close();
    }
  }

  @BeforeEach
  void configure() {
    AwkwardRollup.configure(pipeline, postgres.export(table, ""));
  }

  @Test
  void tableWithAPlainKeyAndNoReplicaIdentityIsAlteredWhenItMustBe() {
    AwkwardRollup.land(pipeline, "1", "a", null);
    pipeline.ok("load");
    postgres.sql("ALTER TABLE " + table + " REPLICA IDENTITY DEFAULT");

    AwkwardRollup.land(pipeline, "2", "a", null, incompressible(2_000));
    pipeline.ok("reprocess", "--process-time", "2017031203");

    assertThat(lengths()).containsExactly("1|2", "4000|2", "null|2");
    pipeline.ok("verify");
  }

  @Test
  void newTableTakesLongKeysAndKeepsThemUnique() {
    AwkwardRollup.land(pipeline, "1", "\\x", null, incompressible(20_000));

    pipeline.ok("load");

    assertThat(lengths()).containsExactly("2|1", "40000|1", "null|1");
    String repeat = "INSERT INTO " + table + " SELECT * FROM " + table + " WHERE \"order\" IS ";
    for (String kind : List.of("NULL", "NOT NULL")) {
      assertThatThrownBy(() -> postgres.sql(repeat + kind)).hasMessageContaining("duplicate key");
    }
    postgres.sql("DELETE FROM " + table);
    postgres.sql("CREATE INDEX ON " + table + " (\"order\")");
    pipeline.run("export", "sync").exits(2).says("index row", "Alter the table");
  }

  private List<String> lengths() {
    return postgres.sql("SELECT length(\"order\"), price::int FROM " + table + " ORDER BY 1");
  }

  private static String incompressible(int bytes) {
    byte[] noise = new byte[bytes];
    new Random(1).nextBytes(noise);
    return HexFormat.of().formatHex(noise);
  }
}
