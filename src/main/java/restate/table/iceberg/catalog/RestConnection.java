package restate.table.iceberg.catalog;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.responses.ConfigResponse;
import restate.config.CatalogSettings;
import restate.config.SecretProperties;
import restate.storage.Storage;

/** Iceberg's client of a REST catalog, on a {@link RestClient} and restate's file systems. */
final class RestConnection extends RESTCatalog {
  private static final String DELEGATION = "header.X-Iceberg-Access-Delegation";

  private final RestTables tables;
  private final Optional<ClientCredentials> credentials;

  private RestConnection(Storage storage, Optional<ClientCredentials> credentials) {
    this.tables = new RestTables(storage);
    this.credentials = credentials;
  }

  static Catalog connect(CatalogSettings settings, Storage storage) {
    Map<String, String> properties = new HashMap<>(settings.properties());
    properties.putIfAbsent(
        "rest.client.connection-timeout-ms", "" + CatalogCalls.CONNECT_LIMIT.toMillis());
    properties.putIfAbsent(
        "rest.client.socket-timeout-ms", "" + CatalogCalls.SILENCE_LIMIT.toMillis());
    // The least that Iceberg allows. CatalogCalls does the retrying.
    properties.putIfAbsent("rest.client.max-retries", "1");
    properties.putIfAbsent(DELEGATION, "vended-credentials");
    properties.remove(DELEGATION, "none");
    properties.put(OAuth2Properties.TOKEN_REFRESH_ENABLED, "false");
    Optional<ClientCredentials> credentials = Optional.empty();
    if (properties.containsKey(OAuth2Properties.CREDENTIAL)) {
      credentials = Optional.of(new ClientCredentials(properties));
      properties.keySet().removeAll(Set.of(OAuth2Properties.CREDENTIAL, OAuth2Properties.TOKEN));
      properties.put(AuthProperties.AUTH_TYPE, AuthProperties.AUTH_TYPE_NONE);
    }
    RestConnection catalog = new RestConnection(storage, credentials);
    catalog.initialize(settings.name(), properties);
    return catalog;
  }

  /** Returns the server's settings without those that would have Iceberg call it unasked. */
  static ConfigResponse amend(ConfigResponse config) {
    config.defaults().forEach(SecretProperties::maskIssued);
    config.overrides().forEach(SecretProperties::maskIssued);
    return ConfigResponse.builder()
        .withDefaults(config.defaults())
        .withOverrides(config.overrides())
        .withEndpoints(config.endpoints())
        .withOverride(RESTCatalogProperties.SNAPSHOT_LOADING_MODE, "all")
        .withOverride(RESTCatalogProperties.METRICS_REPORTING_ENABLED, "false")
        .withOverride(RESTCatalogProperties.SCAN_PLANNING_MODE, null)
        .withOverride(CatalogProperties.METRICS_REPORTER_IMPL, null)
        .build();
  }

  /** The superclass's constructor calls this, so the fields are read only later. */
  @Override
  protected RESTSessionCatalog newSessionCatalog(Function<Map<String, String>, RESTClient> usual) {
    return new RESTSessionCatalog(
        properties -> new RestClient(usual.apply(properties), credentials, tables),
        (context, properties) -> tables.newFileIo(properties));
  }

  @Override
  public void close() throws IOException {
    tables.close();
    super.close();
  }
}
