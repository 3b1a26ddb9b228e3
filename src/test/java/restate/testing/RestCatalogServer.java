package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import restate.storage.HadoopStorage;
import restate.table.iceberg.catalog.StorageFileIO;

/**
 * Iceberg's own REST catalog on loopback, in this JVM. In front of it are a check of tokens and
 * chosen faults.
 */
public final class RestCatalogServer implements AutoCloseable {
  /** A status that stands for a connection which ends without an answer. */
  public static final int NO_ANSWER = -1;

  private final JdbcCatalog catalog;
  private final CatalogRoutes routes;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();
  private final Set<String> tokens = ConcurrentHashMap.newKeySet();
  private volatile boolean needsToken;
  private volatile String clientSecret;
  private volatile int tokenSeconds = 3600;
  private volatile Map<String, String> overrides = Map.of();
  private volatile UnaryOperator<LoadTableResponse> vendor = table -> table;

  private record Fault(String text, int status, boolean afterWork) {}

  /** Keeps its tables in a new folder. */
  public RestCatalogServer() {
    this(Map.of());
  }

  /**
   * The properties are those of the catalog behind it, such as {@code warehouse} and {@code s3.*}.
   */
  public RestCatalogServer(Map<String, String> properties) {
    Path folder = SharedHive.newFolder("rest-");
    Map<String, String> all = new HashMap<>(properties);
    all.putIfAbsent("warehouse", "file://" + folder.resolve("warehouse"));
    all.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
    all.put("jdbc.schema-version", "V1");
    all.put("jdbc.strict-mode", "true");
    catalog =
        new JdbcCatalog(any -> new StorageFileIO(new HadoopStorage(() -> {}), all), null, true);
    catalog.initialize("server", all);
    routes = new CatalogRoutes(catalog);
    InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = TestFiles.unchecked(() -> HttpServer.create(loopback, 0));
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Returns a configuration's {@code iceberg} key. Any further properties start with a comma. */
  public String yaml(String more) {
    return "iceberg: {catalog: {type: rest, uri: '" + url() + "'" + more + "}}\n";
  }

  /** Returns a new site whose table is in this catalog. */
  public TestPipeline pipeline() {
    return TestPipeline.onIceberg().configure(TestPipeline.COLUMNS + yaml(""));
  }

  /** Returns the catalog behind the server. */
  public JdbcCatalog catalog() {
    return catalog;
  }

  /** Returns the method and path of each request so far. */
  public List<String> requests() {
    return requests;
  }

  public void requireToken(String token) {
    needsToken = true;
    tokens.add(token);
  }

  /** Issues tokens to an OAuth client that has this secret, and takes no others. */
  public void requireClientSecret(String secret) {
    needsToken = true;
    clientSecret = secret;
  }

  public void issueTokensFor(int seconds) {
    tokenSeconds = seconds;
  }

  public void revokeTokens() {
    tokens.clear();
  }

  /** Tells clients to use these properties. */
  public void override(Map<String, String> properties) {
    overrides = properties;
  }

  /** Changes the answers about tables to those clients that ask for vended credentials. */
  public void vend(UnaryOperator<LoadTableResponse> change) {
    vendor = change;
  }

  /**
   * Fails the next request whose method and path, or whose body, has this text. The answer quotes
   * the request's token, as some servers' do.
   */
  public void failOnce(String text, int status, boolean afterWork) {
    faults.add(new Fault(text, status, afterWork));
  }

  public boolean hasFaultsLeft() {
    return !faults.isEmpty();
  }

  public void clearFaults() {
    faults.clear();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    catalog.close();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      String line = exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath();
      requests.add(line);
      String whole = line + " " + new String(body, UTF_8);
      Fault fault =
          faults.stream().filter(one -> whole.contains(one.text())).findFirst().orElse(null);
      RESTResponse answer = fault == null || fault.afterWork() ? answer(exchange, body) : null;
      if (fault == null || !faults.remove(fault)) {
        reply(exchange, answer);
      } else if (fault.status() != NO_ANSWER) {
        reply(exchange, error(fault.status(), "Failed for " + tokenOf(exchange)));
      }
    }
  }

  private RESTResponse answer(HttpExchange exchange, byte[] body) throws IOException {
    String path = exchange.getRequestURI().getRawPath().substring(1);
    if (path.equals(ResourcePaths.tokens())) {
      return issueToken(new String(body, UTF_8));
    } else if (needsToken && !tokens.contains(tokenOf(exchange))) {
      return error(401, "Unknown token " + tokenOf(exchange));
    }
    String rawQuery = exchange.getRequestURI().getRawQuery();
    Map<String, String> query = rawQuery == null ? Map.of() : RESTUtil.decodeFormData(rawQuery);
    RESTResponse answer = routes.answer(exchange.getRequestMethod(), path, query, body);
    if (answer instanceof ConfigResponse config) {
      return query.getOrDefault("warehouse", "lake").equals("lake")
          ? ConfigResponse.builder()
              .withEndpoints(config.endpoints())
              .withOverrides(new HashMap<>(overrides))
              .build()
          : error(404, "No such warehouse");
    }
    String delegation = exchange.getRequestHeaders().getFirst("X-Iceberg-Access-Delegation");
    return answer instanceof LoadTableResponse table && "vended-credentials".equals(delegation)
        ? vendor.apply(table)
        : answer;
  }

  private RESTResponse issueToken(String form) {
    String secret = RESTUtil.decodeFormData(form).getOrDefault("client_secret", "");
    if (!secret.equals(clientSecret)) {
      return error(401, "Wrong secret " + secret + " in " + form);
    }
    String token = "issued-" + UUID.randomUUID();
    tokens.add(token);
    return OAuthTokenResponse.builder()
        .withToken(token)
        .withTokenType("bearer")
        .setExpirationInSeconds(tokenSeconds)
        .build();
  }

  private static void reply(HttpExchange exchange, RESTResponse answer) throws IOException {
    int status = answer instanceof ErrorResponse error ? error.code() : 200;
    if (answer == null || exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status == 200 ? 204 : status, -1);
    } else {
      byte[] json = CatalogRoutes.JSON.writeValueAsBytes(answer);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, json.length);
      exchange.getResponseBody().write(json);
    }
  }

  private static String tokenOf(HttpExchange exchange) {
    return ("" + exchange.getRequestHeaders().getFirst("Authorization")).replace("Bearer ", "");
  }

  private static ErrorResponse error(int status, String message) {
    return ErrorResponse.builder()
        .responseCode(status)
        .withType("Error")
        .withMessage(message)
        .build();
  }
}
