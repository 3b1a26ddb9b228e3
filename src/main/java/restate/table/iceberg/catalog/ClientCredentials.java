package restate.table.iceberg.catalog;

import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthConfig;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.jspecify.annotations.Nullable;
import restate.error.Secrets;

/**
 * Gets OAuth tokens for a client's id and secret, each when it is needed. Iceberg would renew them
 * in the background, and stop for good after an outage.
 */
final class ClientCredentials {
  private final AuthConfig config;
  private @Nullable String token;
  private Instant renewal = Instant.MAX;

  ClientCredentials(Map<String, String> properties) {
    this.config = AuthConfig.fromProperties(properties);
  }

  /** Returns the header with a token, which is fetched if the last is nearly used up. */
  synchronized Map<String, String> header(RESTClient anonymous) {
    Instant now = Clock.systemUTC().instant();
    if (token == null || now.isAfter(renewal)) {
      OAuthTokenResponse issued =
          OAuth2Util.fetchToken(
              anonymous,
              Map.of(),
              config.credential(),
              config.scope(),
              config.oauth2ServerUri(),
              config.optionalOAuthParams());
      token = issued.token();
      Secrets.registerTemporary(token);
      Integer seconds = issued.expiresInSeconds();
      renewal = seconds == null ? Instant.MAX : now.plusMillis(seconds * 800L);
    }
    return OAuth2Util.authHeaders(token);
  }

  /** Drops the token, which the server no longer takes. */
  synchronized void discardToken() {
    token = null;
  }
}
