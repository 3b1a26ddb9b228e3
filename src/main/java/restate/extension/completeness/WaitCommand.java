package restate.extension.completeness;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.cli.CliCommand;
import restate.cli.CommandGroup;
import restate.cli.Output;
import restate.cli.Restate;
import restate.config.Configuration;
import restate.error.Failure;
import restate.extension.TableContext;

@CommandGroup(CommandGroup.Job.EVERYDAY)
@Command(
    name = "wait",
    description = {
      "Exits 0 once an event hour is ready to be read, and 6 if it is not in time.",
      "Rows still to come, low volume, a gap, a refusal or a failed verify holds an"
          + " hour, and the message says which. It needs no server and takes no lock."
    },
    footer = {
      "restate wait --event-time 2017011112 --timeout 12h",
      "restate wait --event-time 2017011110..2017011112 --complete 0.99"
    })
final class WaitCommand implements CliCommand {
  @Option(
      names = "--event-time",
      paramLabel = "H[..H]",
      required = true,
      description = "The event hour in UTC, as in 2017011122, or a range of them.")
  private String hours = "";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Waits this long, as in 2h. Default: looks once.")
  private Duration timeout = Duration.ZERO;

  @Option(
      names = "--complete",
      paramLabel = "SHARE",
      description = "Goes by the estimate, as in 0.99 or 99%%, and not by the watermark.")
  private @Nullable String complete;

  @Option(names = "--allow-gaps", description = "Lets the watermark pass an hour despite gaps.")
  private boolean allowGaps;

  @Option(
      names = "--hold-low-volume",
      negatable = true,
      description = "Waits while an hour has far fewer rows than usual. Default: on.")
  private @Nullable Boolean holdLowVolume;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Optional<Double> share =
        Optional.ofNullable(complete)
            .map(text -> Configuration.flag("--complete", text, HourRule::parseShare));
    TableContext context = restate.tableContext();
    HourRule rule =
        CompletenessSettings.of(context.settings())
            .rule()
            .with(share, Optional.ofNullable(holdLowVolume));
    Wait wait = new Wait(Arrivals.Feed.of(context), hours, rule, allowGaps);
    Wait.Result result = wait.await(context.ledgers(), timeout);
    output.result(
        result,
        ready -> {
          if (ready.passed()) {
            output.line("Ready: " + hours);
          }
        });
    return result.passed() ? Optional.empty() : Optional.of(result.toFailure());
  }
}
