package restate.table.iceberg.catalog;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.BaseHTTPClient;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/** Iceberg's HTTP client, with restate's handling of tokens, statuses and tables. */
final class RestClient extends BaseHTTPClient {
  private final RESTClient http;
  private final Optional<ClientCredentials> credentials;
  private final RestTables tables;

  RestClient(RESTClient http, Optional<ClientCredentials> credentials, RestTables tables) {
    this.http = http;
    this.credentials = credentials;
    this.tables = tables;
  }

  @Override
  public RESTClient withAuthSession(AuthSession session) {
    return new RestClient(http.withAuthSession(session), credentials, tables);
  }

  @Override
  public void close() throws IOException {
    http.close();
  }

  /** The result only carries the arguments to {@link #execute}. */
  @Override
  protected HTTPRequest buildRequest(
      HTTPRequest.HTTPMethod method,
      String path,
      @Nullable Map<String, String> query,
      @Nullable Map<String, String> headers,
      @Nullable Object body) {
    return ImmutableHTTPRequest.builder()
        .baseUri(URI.create("unused"))
        .method(method)
        .path(path)
        .queryParameters(query == null ? Map.of() : query)
        .headers(HTTPHeaders.of(headers == null ? Map.of() : headers))
        .body(body)
        .build();
  }

  /** The answer's headers are withheld, since with an ETag Iceberg would reuse old credentials. */
  @Override
  protected <T extends RESTResponse> @Nullable T execute(
      HTTPRequest request,
      Class<T> type,
      Consumer<ErrorResponse> errors,
      Consumer<Map<String, String>> answerHeaders) {
    T answer = sendAuthorized(request, type, new StatusHandler(request, (ErrorHandler) errors));
    if (answer instanceof LoadTableResponse table) {
      return type.cast(
          tables.note(request, table, () -> execute(request, type, errors, answerHeaders)));
    }
    return answer instanceof ConfigResponse config
        ? type.cast(RestConnection.amend(config))
        : answer;
  }

  private <T extends RESTResponse> @Nullable T sendAuthorized(
      HTTPRequest request, Class<T> type, ErrorHandler errors) {
    if (credentials.isEmpty()) {
      return send(request, Map.of(), type, errors);
    }
    RESTClient anonymous = new RestClient(http, Optional.empty(), tables);
    Map<String, String> token = credentials.get().header(anonymous);
    try {
      return send(request, token, type, errors);
    } catch (NotAuthorizedException expired) {
      credentials.get().discardToken();
      return send(request, credentials.get().header(anonymous), type, errors);
    }
  }

  private <T extends RESTResponse> @Nullable T send(
      HTTPRequest request, Map<String, String> token, Class<T> type, ErrorHandler errors) {
    Map<String, String> headers = new HashMap<>(token);
    request.headers().entries().forEach(header -> headers.put(header.name(), header.value()));
    String path = request.path();
    return switch (request.method()) {
      case GET -> http.get(path, request.queryParameters(), type, headers, errors);
      case DELETE -> http.delete(path, request.queryParameters(), type, headers, errors);
      case POST ->
          request.body() instanceof Map<?, ?> form
              ? http.postForm(path, asText(form), type, headers, errors)
              : http.post(path, (RESTRequest) request.body(), type, headers, errors);
      case HEAD -> {
        http.head(path, headers, errors);
        yield null;
      }
    };
  }

  private static Map<String, String> asText(Map<?, ?> form) {
    Map<String, String> text = new LinkedHashMap<>();
    form.forEach((key, value) -> text.put(String.valueOf(key), String.valueOf(value)));
    return text;
  }
}
