package restate.command;

import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import restate.command.init.ConfigurationDraft;
import restate.command.init.Init;
import restate.command.init.RouteChoice;
import restate.commit.Platform;
import restate.config.Address;
import restate.config.CommandLineOverrides;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.extension.Extensions;
import restate.hive.HiveSession;
import restate.hive.JdbcConnector;
import restate.hive.ResultSink;
import restate.hive.SessionCache;
import restate.local.LocalHive;
import restate.model.Grain;
import restate.model.TableName;
import restate.report.Progress;
import restate.storage.HadoopStorage;
import restate.storage.Login;
import restate.storage.Storage;
import restate.table.Workspace;

/** A configuration and its connector to Hive. Only {@link #workspace} needs it to name a table. */
public final class Application {
  private final Configuration configuration;
  private final Extensions extensions;
  private final Login login;
  private final JdbcConnector connector;

  /** The cache is present if other tables are served by this process too. */
  public Application(
      Configuration configuration, Extensions extensions, Optional<SessionCache> sessions) {
    this.extensions = extensions;
    this.configuration = configuration;
    this.login = new Login(configuration.hive());
    this.connector = new JdbcConnector(configuration.hive(), login, sessions);
  }

  public Workspace workspace(Clock clock, Progress progress) {
    Workspace configured =
        new Workspace(
            configuration.table(),
            storage(),
            connector,
            Platform.system(clock),
            progress,
            extensions.ledgers());
    return extensions
        .upstream(configured)
        .map(upstream -> configured.with(upstream.settings()))
        .orElse(configured);
  }

  public Storage storage() {
    return new HadoopStorage(login::ensure);
  }

  /** Drafts a configuration from a sample file, or else from the table that the flags name. */
  public ConfigurationDraft.Result init(
      Optional<Address> sample, Optional<Grain> grain, Map<String, String> source, boolean dryRun) {
    CommandLineOverrides flags = configuration.flags();
    Init.Request request =
        new Init.Request(
            configuration.place(),
            flags.table().map(name -> Configuration.flag("--table", name, TableName::parse)),
            flags.eventTime(),
            grain,
            source,
            configuration.address("landing", flags.landing()),
            configuration.address("state", flags.state()),
            flags.url().filter(url -> !Secrets.registerUrl(url)),
            new RouteChoice(storage(), connector.withoutRetries()),
            dryRun);
    return sample
        .map(file -> Init.fromFiles(request, storage(), file))
        .orElseGet(() -> Init.fromTable(request, connector));
  }

  public LocalHive localHive() {
    return new LocalHive(configuration.hive().localHome());
  }

  /** Runs a user's statement. */
  public void query(String sql, ResultSink sink) {
    try (HiveSession session = connector.connectForQuery()) {
      session.stream(sql.strip().replaceFirst("[;\\s]+$", ""), sink);
    } catch (Failure e) {
      // SQLSTATE class 42 is a syntax error, an unknown name or a missing privilege: nothing ran.
      if (HiveSession.serverError(e)
          .filter(error -> error.sqlState().startsWith("42"))
          .isPresent()) {
        throw new Failure(ErrorCode.BAD_SQL, e.getMessage(), e);
      }
      throw e;
    }
  }

  /** Keeps the next table of this process from running under this one's Kerberos identity. */
  public void logOut() {
    login.logOut();
  }

  /** Cancels the running statement from another thread, and prevents any other from starting. */
  public void cancel() {
    connector.cancel();
  }
}
