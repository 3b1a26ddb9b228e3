package restate.command;

import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.command.init.ConfigurationDraft;
import restate.command.init.Init;
import restate.config.Address;
import restate.config.CommandLineOverrides;
import restate.config.Configuration;
import restate.config.ConfigurationSchema;
import restate.error.Secrets;
import restate.extension.Extensions;
import restate.extension.TableContext;
import restate.format.catalog.Formats;
import restate.local.LocalHive;
import restate.model.TableName;
import restate.platform.Platform;
import restate.report.Progress;
import restate.storage.HadoopStorage;
import restate.storage.Login;
import restate.storage.Storage;
import restate.storage.TableFolders;
import restate.table.TableCatalog;
import restate.table.TableKind;

/**
 * A configuration and its catalog of tables. Only {@link #tableContext} needs it to name a table.
 */
public final class Application {
  private final Configuration configuration;
  private final Extensions extensions;
  private final Login login;
  private final TableCatalog catalog;
  private final Supplier<List<TableCatalog>> otherCatalogs;

  public Application(Configuration configuration, Extensions extensions, List<TableKind> kinds) {
    this(configuration, extensions, kinds, new Login(configuration.hive()));
  }

  public Application(
      Configuration configuration, Extensions extensions, List<TableKind> kinds, Login login) {
    this.extensions = extensions;
    this.configuration = configuration;
    this.login = login;
    List<TableKind> serving = kinds.stream().filter(kind -> kind.serves(configuration)).toList();
    this.catalog = serving.get(0).catalog(configuration, login);
    this.otherCatalogs =
        () -> serving.stream().skip(1).map(kind -> kind.catalog(configuration, login)).toList();
  }

  public TableCatalog catalog() {
    return catalog;
  }

  public TableContext tableContext(Clock clock, Progress progress) {
    catalog.preload();
    TableContext configured =
        new TableContext(
            new TableFolders(configuration.table(), storage()),
            catalog,
            Platform.system(clock),
            progress,
            extensions,
            otherCatalogs);
    return configured
        .upstream()
        .map(upstream -> configured.with(upstream.settings()))
        .orElse(configured);
  }

  public Storage storage() {
    return new HadoopStorage(login::ensure);
  }

  /** Drafts a configuration from a sample file, or else from the table that the flags name. */
  public ConfigurationDraft.Result init(Optional<Address> sample, Init.Choices choices) {
    CommandLineOverrides flags = configuration.flags();
    Init.Request request =
        new Init.Request(
            configuration.place(),
            flags.table().map(name -> Configuration.flag("--table", name, TableName::parse)),
            flags.eventTime(),
            configuration.landing(),
            configuration.state(),
            flags.url().filter(url -> !Secrets.registerUrl(url)),
            choices);
    return new Init(request, storage(), catalog)
        .write(sample, ConfigurationSchema.text(extensions.settings(), Formats.ALL));
  }

  public LocalHive localHive() {
    return new LocalHive(configuration.hive().localHome());
  }

  /** Returns the path of the configuration file, which need not exist. */
  public Path place() {
    return configuration.place();
  }
}
