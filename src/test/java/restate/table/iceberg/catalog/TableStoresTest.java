package restate.table.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.storage.HadoopStorage;

class TableStoresTest {
  private final TableStores stores = new TableStores(new HadoopStorage(() -> {}));

  @ParameterizedTest
  @CsvSource({
    "gs://lake/t, gcs.oauth2.token, true, another store",
    "abfss://c@lake/t, adls.sas-token.lake, true, another store",
    "s3://lake/t, s3.remote-signing-enabled, true, remote signing",
    "s3a://lake/t, client.assume-role.arn, role, client.assume-role.arn",
    "s3://lake/t, s3.access-key-id, half, s3.secret-access-key"
  })
  void accessThatCannotWorkIsRefused(String uri, String key, String value, String message) {
    stores.grant(new StorageGrant(Map.of(key, value), List.of(), () -> {}));
    assertThatThrownBy(() -> stores.open(Address.ofUri(uri)))
        .hasMessageContaining(message)
        .hasFieldOrPropertyWithValue("code", ErrorCode.CONFIG);
  }

  @Test
  void vendedKeysAreNotMixedWithTheCatalogs() {
    Map<String, String> vended = Map.of("s3.access-key-id", "new", "s3.secret-access-key", "new");
    Credential credential =
        ImmutableCredential.builder().prefix("s3://lake/t/").config(vended).build();
    StorageGrant grant = new StorageGrant(Map.of(), List.of(credential), () -> {});
    Map<String, String> catalog = Map.of("s3.access-key-id", "old", "s3.session-token", "old");
    assertThat(grant.propertiesFor(Address.ofUri("s3a://lake/t"), catalog)).isEqualTo(vended);
    assertThat(grant.propertiesFor(Address.ofUri("s3://lake/t2/f"), catalog)).isEqualTo(catalog);
  }
}
