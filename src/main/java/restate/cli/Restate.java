package restate.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import restate.command.Application;
import restate.config.Address;
import restate.config.CommandLineOverrides;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Extensions;
import restate.extension.TableContext;
import restate.format.catalog.Formats;
import restate.storage.Json;
import restate.storage.Login;
import restate.table.TableKind;

/** The root command. It declares the global flags, and turns a failure into an exit status. */
@Command(
    name = "restate",
    description =
        "Regroups event files into a Hive or Iceberg table by event time, one replaceable period at a time.",
    synopsisSubcommandLabel = "COMMAND",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Done, or nothing to do",
      "1:A bug in restate",
      "2:Wrong usage or configuration",
      "3:Input refused; that period keeps what it had",
      "4:A server or storage failed; running the command again is safe",
      "5:Another run holds the lock",
      "6:A check did not pass (verify, wait, doctor, status --max-age, compact, erase)"
    })
public final class Restate {
  private static final List<Class<?>> COMMANDS =
      List.of(
          LoadCommand.class,
          StatusCommand.class,
          HistoryCommand.class,
          ChangesCommand.class,
          RejectsCommand.class,
          ReprocessCommand.class,
          RollbackCommand.class,
          SkipCommand.class,
          InitCommand.class,
          ValidateCommand.class,
          CheckCommand.class,
          DoctorCommand.class,
          AdoptCommand.class,
          LocalCommand.class,
          QueryCommand.class,
          VerifyCommand.class,
          CompactCommand.class,
          ExpireCommand.class,
          EraseCommand.class);

  private final ProcessContext process;
  final Extensions extensions;
  final List<TableKind> kinds;
  private volatile @Nullable Application application;
  private volatile boolean cancelled;
  private volatile boolean finishing;

  /**
   * By configuration file and settings, so that a table logs in once however often it is loaded.
   */
  private final Map<List<?>, Login> logins = new HashMap<>();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description =
          "The configuration, or for load, status and validate a folder of them. Default: $RESTATE_CONFIG, else ./restate.yaml.")
  private @Nullable String config;

  @Option(
      names = "--url",
      paramLabel = "JDBC-URL",
      scope = ScopeType.INHERIT,
      description =
          "The HiveServer2, if the table needs one. Default: $RESTATE_URL, else hive.url, else the local Hive.")
  private @Nullable String url;

  @Option(
      names = "--table",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "Overrides table.")
  private @Nullable String table;

  @Option(
      names = "--landing",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Overrides landing.")
  private @Nullable String landing;

  @Option(
      names = "--state",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Overrides state.")
  private @Nullable String state;

  @Option(names = "--event-time", paramLabel = "COLUMN", description = "Overrides event-time.")
  private @Nullable String eventTime;

  @Option(
      names = "--route",
      paramLabel = "staged|direct",
      scope = ScopeType.INHERIT,
      description = "Overrides route, if the table has a choice.")
  private @Nullable String route;

  @Option(
      names = "--read-on",
      paramLabel = "client|yarn",
      scope = ScopeType.INHERIT,
      description = "Overrides read-on.")
  private @Nullable String readOn;

  @Option(
      names = "--max-rejects",
      paramLabel = "COUNT|SHARE",
      scope = ScopeType.INHERIT,
      description = "Overrides source.max-rejects.")
  private @Nullable String maxRejects;

  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Prints the result as JSON.")
  boolean json;

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Logs each statement, stack traces and Hadoop's own messages.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Shows the version.")
  boolean version;

  public Restate(ProcessContext process, Extensions extensions, List<TableKind> kinds) {
    this.extensions = extensions;
    this.kinds = kinds;
    this.process = process;
  }

  /** Runs one command line, and returns its exit status. */
  public int execute(String... args) {
    // Look for --json before parsing, so that a mistake in another flag is also reported as JSON.
    Output output = new Output(process, List.of(args).contains("--json"));
    Optional<Failure> failure =
        Failures.caught(() -> dispatch(parser(args).parseArgs(args), output));
    return output.finish(
        failure.map(found -> cancelled ? Failures.afterSignal(found) : found), verbose, config());
  }

  /** Returns the tables of {@code --config DIR}, unless the configuration is one file. */
  Optional<Fleet> fleet() {
    return Fleet.of(this, flags(config));
  }

  /** Does the work with another configuration file, and returns any way in which it failed. */
  Optional<Failure> withTable(String file, Supplier<Optional<Failure>> work) {
    String folder = config;
    config = file;
    try {
      return Failures.caught(work);
    } finally {
      // The next table must not run under this one's Kerberos identity.
      logins.values().forEach(Login::logOut);
      config = folder;
    }
  }

  /** Returns the file or folder that the command line or the environment names. */
  Optional<String> namedConfig() {
    return config()
        .or(() -> Optional.ofNullable(process.environment().get("RESTATE_CONFIG")))
        .filter(name -> !name.isEmpty());
  }

  boolean isCancelled() {
    return cancelled;
  }

  /** Returns the configuration file that the command line names. */
  Optional<String> config() {
    return Optional.ofNullable(config);
  }

  /** Cancels the running command. Another thread calls this when a signal arrives. */
  public void cancel() {
    cancelled = true;
    Application current = application;
    if (current != null) {
      current.catalog().cancel();
    }
  }

  /** Asks {@code load --watch} to end after its batch. Another thread calls this. */
  public void finishBatch() {
    finishing = true;
  }

  boolean isFinishing() {
    return finishing || cancelled;
  }

  Path path(String file) {
    return process.workingFolder().resolve(file);
  }

  /** Returns a parser that knows every command, or just the one that these arguments begin with. */
  public CommandLine parser(String... args) {
    List<Object> all = new ArrayList<>(COMMANDS);
    extensions.all().forEach(extension -> all.addAll(extension.commands()));
    // Reading the annotations of every command takes longer than many commands do.
    List<Object> named =
        all.stream().filter(command -> args.length > 0 && nameOf(command).equals(args[0])).toList();
    CommandLine parser = new CommandLine(this);
    (named.isEmpty() ? all : named).forEach(parser::addSubcommand);
    Help.groupCommands(parser);
    parser
        .setOut(process.out())
        .setErr(process.err())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(28)
        .registerConverter(Duration.class, new DurationConverter());
    parser
        .getCommandSpec()
        .version("restate " + Restate.class.getPackage().getImplementationVersion());
    // Copy this flag by hand, because `wait` has a flag of the same name with another meaning.
    CommandLine.Model.OptionSpec column = parser.getCommandSpec().findOption("--event-time");
    parser.getSubcommands().values().stream()
        .flatMap(top -> Stream.concat(Stream.of(top), top.getSubcommands().values().stream()))
        .map(CommandLine::getCommandSpec)
        .filter(command -> command.findOption("--event-time") == null)
        .forEach(command -> command.addOption(column.toBuilder().hasInitialValue(false).build()));
    return parser;
  }

  public Application application() {
    return setUp(configuration(config));
  }

  /** Reads this file, or else the one that the environment names, or else the usual one. */
  Configuration configuration(@Nullable String file) {
    return new Configuration(
        flags(file),
        process.environment(),
        process.workingFolder(),
        extensions.settings(),
        Formats.ALL);
  }

  /** Returns the application that has these keys, without reading a configuration file. */
  Application applicationWith(Map<String, ?> keys) {
    return setUp(
        Configuration.unwritten(
            Json.text(keys), flags(config), process.environment(), process.workingFolder()));
  }

  private Application setUp(Configuration configuration) {
    Login login =
        logins.computeIfAbsent(
            List.of(configuration.place(), configuration.hive()),
            key -> new Login(configuration.hive()));
    login.refreshTicket();
    Application made = new Application(configuration, extensions, kinds, login);
    application = made;
    return made;
  }

  private CommandLineOverrides flags(@Nullable String file) {
    return new CommandLineOverrides(
        Optional.ofNullable(file),
        Optional.ofNullable(url),
        Optional.ofNullable(table),
        Optional.ofNullable(landing),
        Optional.ofNullable(state),
        Optional.ofNullable(eventTime),
        Optional.ofNullable(route),
        Optional.ofNullable(readOn),
        Optional.ofNullable(maxRejects));
  }

  /** Reads the configuration, and returns the table that it names. */
  public TableContext tableContext() {
    Configuration configuration = configuration(config);
    Application made = configuration.orAllFaults(any -> setUp(configuration));
    return made.tableContext(process.clock(), process.progress());
  }

  public Clock clock() {
    return process.clock();
  }

  public Address address(String flag, String text) {
    return Configuration.flag(flag, text, value -> Address.parse(value, process.workingFolder()));
  }

  private Optional<Failure> dispatch(CommandLine.ParseResult parsed, Output output) {
    CommandLine last = Lists.reverse(parsed.asCommandLineList()).get(0);
    if (last.isUsageHelpRequested()) {
      Help.shorten(last);
    }
    if (CommandLine.printHelpIfRequested(parsed)) {
      return Optional.empty();
    }
    if (last.getCommand() instanceof CliCommand action) {
      return action.run(this, output);
    }
    throw new Failure(
        ErrorCode.USAGE,
        "Name a command.\n\n" + last.getUsageMessage(CommandLine.Help.Ansi.OFF).strip());
  }

  private static String nameOf(Object command) {
    Class<?> type = command instanceof Class<?> given ? given : command.getClass();
    return requireNonNull(type.getAnnotation(Command.class)).name();
  }
}
