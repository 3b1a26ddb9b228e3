package restate.command;

import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import restate.command.init.ConfigurationDraft;
import restate.command.init.Init;
import restate.config.Address;
import restate.config.CommandLineOverrides;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.extension.delta.DeltaConvert;
import restate.extension.delta.DeltaCopy;
import restate.hive.HiveSession;
import restate.hive.JdbcConnector;
import restate.hive.ResultSink;
import restate.local.LocalHive;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.ReadSettings;
import restate.model.TableName;
import restate.report.Progress;
import restate.storage.HadoopStorage;
import restate.storage.Login;
import restate.table.Workspace;

/** A configuration with its way to Hive. Only {@link #pipeline} needs it to name a table. */
public final class Application {
  private final Configuration configuration;
  private final Login login;
  private final JdbcConnector connector;

  public Application(Configuration configuration) {
    this.configuration = configuration;
    this.login = new Login(configuration.hive());
    this.connector = new JdbcConnector(configuration.hive(), login);
  }

  public CommandRunner pipeline(Clock clock, Progress progress) {
    return new CommandRunner(
        new Workspace(configuration.table(), new HadoopStorage(login), connector, clock, progress));
  }

  /** From a sample file, or else from the table that the flags name. */
  public ConfigurationDraft.Result init(
      Optional<Address> sample, Optional<Grain> grain, Optional<String> encoding, boolean dryRun) {
    CommandLineOverrides flags = configuration.flags();
    Init.Request request =
        new Init.Request(
            configuration.place(),
            flags.table().map(name -> Configuration.flag("--table", name, TableName::parse)),
            flags.eventTime(),
            grain,
            encoding.map(
                name -> Configuration.flag("--encoding", name, ReadSettings::encodingNamed)),
            configuration.address("landing", flags.landing()),
            configuration.address("state", flags.state()),
            flags.url().filter(url -> !Secrets.registerUrl(url)),
            dryRun);
    return sample
        .map(file -> Init.fromFile(request, new HadoopStorage(login), file))
        .orElseGet(() -> Init.fromTable(request, connector));
  }

  /** With no folder, that of the table's Delta copy. */
  public DeltaConvert.Result convert(
      Optional<Address> folder, Map<String, ColumnType> keys, boolean dryRun, Clock clock) {
    return DeltaConvert.perform(
        new HadoopStorage(login)
            .open(folder.orElseGet(() -> DeltaCopy.require(configuration.table()).location())),
        keys,
        dryRun,
        clock.instant());
  }

  public LocalHive localHive() {
    return new LocalHive(configuration.hive().localHome());
  }

  /** Runs a user's statement. */
  public void query(String sql, ResultSink sink) {
    try (HiveSession session = connector.connectForQuery()) {
      session.stream(sql.strip().replaceFirst("[;\\s]+$", ""), sink);
    } catch (Failure e) {
      // Class 42 is a syntax error, an unknown name or a lack of rights: nothing ran.
      if (HiveSession.serverError(e)
          .filter(error -> error.sqlState().startsWith("42"))
          .isPresent()) {
        throw new Failure(ErrorCode.BAD_SQL, e.getMessage(), e);
      }
      throw e;
    }
  }

  /** From another thread: cancels the running statement, and lets no other start. */
  public void cancel() {
    connector.cancel();
  }
}
