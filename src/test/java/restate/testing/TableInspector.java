package restate.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import restate.config.Address;
import restate.model.TableName;
import restate.testing.memory.MemoryCatalog;

/** Looks at a site's table from outside, in the way that its kind allows. */
interface TableInspector {
  boolean exists();

  /** Returns the partitions' names, sorted. */
  List<String> partitions();

  /** Returns the folder of the table, or of the one whose name has this suffix. */
  Path folder(String suffix);

  /** Runs a statement, in which {@code $T} stands for the table. */
  JsonNode query(String sql);

  /** Asks through {@code restate query}, as Hive's tables allow. */
  record BySql(TestPipeline site) implements TableInspector {
    @Override
    public boolean exists() {
      return site.isInMemory()
          ? site.memory().tables().containsKey(TableName.parse(site.table()))
          : !query("SHOW TABLES LIKE '$T'").isEmpty();
    }

    @Override
    public List<String> partitions() {
      return site.isInMemory()
          ? site.data().partitionNames()
          : query("SHOW PARTITIONS $T").findValuesAsText("partition").stream().sorted().toList();
    }

    @Override
    public Path folder(String suffix) {
      String location =
          query("DESCRIBE FORMATTED $T" + suffix)
              .valueStream()
              .filter(row -> row.get("col_name").asText().startsWith("Location:"))
              .map(row -> row.get("data_type").asText().strip().replaceFirst("^file:", ""))
              .findFirst()
              .orElseThrow();
      assumeTrue(Files.isDirectory(Path.of(location)), "the warehouse is on this machine");
      return Path.of(location);
    }

    @Override
    public JsonNode query(String sql) {
      return site.ok("query", sql.replace("$T", site.table())).json();
    }
  }

  /** Asks Iceberg's library, and answers a SELECT from a copy of the rows. */
  record ByIceberg(TestPipeline site) implements TableInspector {
    @Override
    public boolean exists() {
      return ask(catalog -> catalog.has(site.table()));
    }

    @Override
    public List<String> partitions() {
      return ask(catalog -> catalog.partitions(site.table()));
    }

    @Override
    public Path folder(String suffix) {
      return Path.of(
          Address.ofUri(ask(catalog -> catalog.table(site.table() + suffix).location())).path());
    }

    @Override
    public JsonNode query(String sql) {
      MemoryCatalog copy =
          ask(catalog -> catalog.copy(List.of(site.table(), site.table() + "_rejects")));
      return TestPipeline.inMemory(copy).named(site.table()).query(sql);
    }

    private <T> T ask(Function<IcebergSite, T> question) {
      try (IcebergSite catalog = site.iceberg()) {
        return question.apply(catalog);
      }
    }
  }
}
