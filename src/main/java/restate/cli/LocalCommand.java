package restate.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import restate.error.Failure;
import restate.local.LocalHive;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "local",
    description = {
      "Starts, stops or shows the local Hive.",
      "A command that needs Hive and has no URL starts it too. It stops by itself after"
          + " ten minutes without a connection."
    },
    footer = {"restate local status", "restate local stop"})
final class LocalCommand implements CliCommand {
  @Parameters(
      paramLabel = "start|stop|status",
      description = "status also prints a URL, with the password, for other JDBC clients.")
  private Verb verb = Verb.STATUS;

  private enum Verb {
    START,
    STOP,
    STATUS
  }

  /**
   * The state of the local Hive.
   *
   * @param url only from {@code local status}, since it contains the password
   */
  private record State(
      boolean running,
      String home,
      @Nullable Long pid,
      @Nullable Integer port,
      @Nullable String url) {}

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    LocalHive hive = restate.application().localHive();
    Optional<LocalHive.Running> server =
        switch (verb) {
          case START -> Optional.of(hive.start());
          case STATUS -> hive.find();
          case STOP -> {
            hive.stop();
            yield Optional.empty();
          }
        };
    State state =
        new State(
            server.isPresent(),
            hive.home().toString(),
            server.map(LocalHive.Running::pid).orElse(null),
            server.map(LocalHive.Running::port).orElse(null),
            verb == Verb.STATUS ? server.map(running -> running.url().text()).orElse(null) : null);
    output.result(state, value -> print(value, output));
    return Optional.empty();
  }

  private static void print(State state, Output output) {
    output.line(
        "The local Hive in "
            + state.home()
            + (state.running()
                ? " is running as process " + state.pid() + ", on port " + state.port() + "."
                : " is stopped."));
    if (state.url() != null) {
      output.line(state.url());
    }
  }
}
