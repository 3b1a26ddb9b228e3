package restate.table.hive.client;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hive.jdbc.HiveConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.HiveSettings;
import restate.config.JdbcUrl;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.local.LocalHive;
import restate.model.Durations;
import restate.sql.Template;
import restate.storage.Login;

/** Opens connections to the configured server, or to the local Hive, which it starts if need be. */
public final class JdbcConnector implements Connector {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcConnector.class);
  private static final int TRIES = 5;
  private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(45);

  /** Caps the socket timeout, because the driver may multiply it by 1,000 in an int. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(30);

  /** Matches rejected logins and handshakes. Retrying cannot help, and could lock the account. */
  private static final Pattern TURNED_AWAY =
      Pattern.compile(
          "Error validating the login|Unsupported mechanism|GSS initiate failed|GSSException"
              + "|HTTP Response code: 40[134]|SSLHandshakeException|DIGEST-MD5|not allowed to"
              + " impersonate");

  private final HiveSettings settings;
  private final Login login;
  private final LocalHive local;
  private final int tries;
  private final Optional<SessionCache> cache;
  private volatile @Nullable JdbcSession latest;
  private volatile boolean cancelled;

  /** The cache is present if other tables are served by this process too. */
  public JdbcConnector(HiveSettings settings, Login login, Optional<SessionCache> cache) {
    this(settings, login, cache, hasFailedBefore(settings, cache) ? 1 : TRIES);
  }

  private JdbcConnector(
      HiveSettings settings, Login login, Optional<SessionCache> cache, int tries) {
    this.cache = cache;
    this.tries = tries;
    this.settings = settings;
    this.login = login;
    this.local = new LocalHive(settings.localHome());
  }

  @Override
  public Optional<String> server() {
    return settings.url().map(JdbcUrl::server);
  }

  @Override
  public boolean isKnownEmpty() {
    return settings.url().isEmpty() && !local.exists();
  }

  @Override
  public HiveSession connectForQuery() {
    return open(List.of("hive/session"));
  }

  @Override
  public HiveSession connectForWriting() {
    return open(List.of("hive/session", "hive/writer-session"));
  }

  @Override
  public Connector withoutRetries() {
    return new JdbcConnector(settings, login, cache, 1);
  }

  @Override
  public void cancel() {
    cancelled = true;
    JdbcSession session = latest;
    if (session != null) {
      session.cancel();
    }
  }

  private HiveSession open(List<String> scripts) {
    if (cache.isEmpty()) {
      return openNew(scripts);
    }
    List<Object> key =
        List.of(
            scripts,
            settings.url().map(JdbcUrl::text).orElse(settings.localHome().toString()),
            settings.user(),
            settings.password().filter(any -> settings.url().isPresent()).map(Supplier::get),
            settings.keytab(),
            settings.timeout(),
            settings.settings());
    JdbcSession session = cache.get().take(key).orElseGet(() -> openNew(scripts));
    session.lend(() -> cancelled, () -> cache.get().release(key, session));
    latest = session;
    return session;
  }

  private JdbcSession openNew(List<String> scripts) {
    JdbcSession session = new JdbcSession(connectPatiently(), settings.timeout(), () -> cancelled);
    latest = session;
    try {
      for (String script : scripts) {
        Template.named(script).statements().forEach(session::offer);
      }
      settings.settings().forEach(session::require);
      return session;
    } catch (Failure e) {
      session.close();
      throw e;
    }
  }

  private HiveConnection connectPatiently() {
    // Through ZooKeeper each try picks a server at random, so one that is down may come up often.
    boolean discovers =
        settings.url().flatMap(url -> url.parameter("serviceDiscoveryMode")).isPresent();
    RetryPolicy<HiveConnection> policy =
        RetryPolicy.<HiveConnection>builder()
            .handleIf(
                thrown -> thrown instanceof SQLException && !isTurnedAway(thrown) && !cancelled)
            .withMaxAttempts(discovers && tries > 1 ? 3 * tries : tries)
            .withBackoff(Duration.ofMillis(500), Duration.ofSeconds(8))
            .withJitter(0.5)
            .onRetry(
                event ->
                    LOG.info(
                        "Hive did not answer ({}). Trying again.",
                        Failure.reason(event.getLastException())))
            .build();
    try {
      return Failsafe.with(policy).get(this::connect);
    } catch (FailsafeException e) {
      cache.ifPresent(shared -> server().ifPresent(shared.unreachable()::add));
      String advice =
          isTurnedAway(e)
              ? "Check the user and password, the Kerberos ticket or keytab, and the trust store."
              : "Check that it is up, and that the URL has its port, transportMode and ssl.";
      throw new Failure(
          ErrorCode.HIVE_UNREACHABLE,
          "Cannot connect to Hive at "
              + server().orElse(local.home().toString())
              + ": "
              + Failure.reason(e)
              + ".\n"
              + advice,
          e);
    }
  }

  private HiveConnection connect() throws Exception {
    Properties credentials = new Properties();
    JdbcUrl url;
    if (settings.url().isPresent()) {
      url = settings.url().get();
      if (login.usesKerberos()) {
        login.ensure();
      }
      settings.user().ifPresent(user -> credentials.setProperty("user", user));
      settings.password().ifPresent(secret -> credentials.setProperty("password", secret.get()));
    } else {
      url = local.start().url();
    }
    // The driver applies the long statement timeout to the handshake too, so run it on a thread
    // that can be abandoned sooner.
    FutureTask<HiveConnection> handshake =
        new FutureTask<>(() -> new HiveConnection(guarded(url).text(), credentials));
    Thread thread = new Thread(handshake, "hive-connect");
    thread.setDaemon(true);
    thread.start();
    try {
      return handshake.get(HANDSHAKE_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, Error.class);
      throw cause instanceof Exception checked && !(cause instanceof RuntimeException)
          ? checked
          : e;
    } catch (TimeoutException e) {
      throw new TimeoutException("no answer in " + Durations.format(HANDSHAKE_LIMIT));
    }
  }

  private JdbcUrl guarded(JdbcUrl url) {
    // Over HTTP the driver resends a request after a socket error, which could repeat an INSERT.
    JdbcUrl once = url.with("retries", "0");
    if (url.parameter("socketTimeout").isPresent()) {
      return once;
    }
    Duration silence =
        Collections.min(List.of(settings.timeout().plusSeconds(30), LONGEST_SILENCE));
    boolean http = url.parameter("transportMode").filter("http"::equalsIgnoreCase).isPresent();
    return once.with("socketTimeout", "" + (http ? silence.toSeconds() : silence.toMillis()));
  }

  private static boolean hasFailedBefore(HiveSettings settings, Optional<SessionCache> cache) {
    Optional<String> server = settings.url().map(JdbcUrl::server);
    return cache.isPresent() && server.filter(cache.get().unreachable()::contains).isPresent();
  }

  private static boolean isTurnedAway(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .anyMatch(cause -> TURNED_AWAY.matcher(cause.toString()).find());
  }
}
