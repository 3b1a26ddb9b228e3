package restate.table.iceberg.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.config.CatalogSettings;
import restate.model.TableName;
import restate.table.EngineSnippet;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

class EngineSnippetsTest {
  @TempDir private Path folder;

  @Test
  void sqliteOpensInAllButTrino() {
    List<String> texts = texts("{type: jdbc, uri: \"jdbc:sqlite:/a b/it's.db\", warehouse: /lake}");

    assertThat(texts.get(0))
        .contains("\"uri\": \"sqlite:////a b/it's.db\"", "catalog.load_table(\"web.events\")");
    assertThat(texts.get(1))
        .contains("--conf 'spark.sql.catalog.restate.uri=jdbc:sqlite:/a b/it'\\''s.db'");
    assertThat(texts.get(2)).isNull();
  }

  @Test
  void eachEngineReadsTheConfiguredVariable() {
    List<String> texts =
        texts("{type: rest, uri: \"https://lake.invalid\", token-env: LAKE_TOKEN}");

    assertThat(texts.get(0)).contains("import os", "\"token\": os.environ[\"LAKE_TOKEN\"]");
    assertThat(texts.get(1)).contains("--conf spark.sql.catalog.restate.token=\"$LAKE_TOKEN\"");
    assertThat(texts.get(2))
        .contains("security=OAUTH2", "iceberg.rest-catalog.oauth2.token=${ENV:LAKE_TOKEN}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{type: rest, uri: 'https://lake.invalid', token: pw1}",
        "{type: rest, uri: 'https://lake.invalid', token-env: pw1}",
        "{type: rest, uri: 'https://lake.invalid', header.X-Auth: pw1}",
        "{type: rest, uri: 'https://lake.invalid', s3.secret-access-key: pw1}",
        "{type: jdbc, uri: 'jdbc:postgresql://lake.invalid/c', warehouse: /w, jdbc.password: pw1}",
        "{type: jdbc, uri: 'jdbc:postgresql://lake.invalid/c?user=me&password=pw1', warehouse: /w}"
      })
  void secretInTheConfigurationBecomesAVariable(String catalog) {
    assertThat(texts(catalog))
        .allSatisfy(
            text ->
                assertThat(text).startsWith("# Set the variable CATALOG_").doesNotContain("pw1"));
    assertThat(settings(catalog).place()).contains("lake.invalid").doesNotContain("pw1");
  }

  @Test
  void passwordBeforeTheHostIsRefusedWithoutBeingShown() {
    assertThatThrownBy(() -> texts("{type: rest, uri: 'https://me:pw1@lake.invalid'}"))
        .hasMessageContaining("credential-env")
        .hasMessageNotContaining("pw1");
  }

  private List<String> texts(String catalog) {
    return Lists.transform(
        EngineSnippets.of(settings(catalog), TableName.parse("web.events")), EngineSnippet::text);
  }

  private CatalogSettings settings(String catalog) {
    TestFiles.write(
        folder.resolve("restate.yaml"), "layout: iceberg\niceberg:\n  catalog: " + catalog);
    return TestSettings.read(folder).icebergCatalog().orElseThrow();
  }
}
