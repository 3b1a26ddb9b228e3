package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.cli.CliCommand;
import restate.cli.CommandGroup;
import restate.cli.Output;
import restate.cli.PeriodOption;
import restate.cli.Restate;
import restate.cli.TextTable;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.extension.TableContext;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.PeriodRange;
import restate.storage.Location;

@CommandGroup(CommandGroup.Job.READ)
@Command(
    name = "completeness",
    description = {
      "Shows how complete each recent event hour is, and how late rows come.",
      "It estimates each hour's final count from how earlier hours filled. It needs no"
          + " server and takes no lock."
    },
    footer = {"restate completeness", "restate completeness --backtest"})
final class CompletenessCommand implements CliCommand {
  private static final int HOURS_SHOWN = 12;
  private static final int LAGS_SHOWN = 24;
  private static final int SENDERS_SHOWN = 5;
  private static final int BAR = 20;

  @Option(
      names = "--as-of",
      paramLabel = "P",
      description = "Answers from the periods up to this one alone.")
  private @Nullable String asOf;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description =
          "Also writes an HTML page with the arrival curve, the recent hours and all gaps.")
  private @Nullable String html;

  @Option(names = "--all", description = "Lists every recent hour, lag and missing sender.")
  private boolean all;

  @Option(
      names = "--backtest",
      description = "Replays history, and shows how far off the estimate was.")
  private boolean backtest;

  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description =
          "The cut-offs of --backtest. Default: the newest 1,000 whose hours have filled.")
  private @Nullable String cutOffs;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    if (cutOffs != null && !backtest) {
      throw new Failure(
          ErrorCode.USAGE,
          PeriodOption.FLAG + " goes with --backtest. For an earlier answer, use --as-of.");
    }
    TableContext context = restate.tableContext();
    PeriodLength length = context.settings().source().period();
    Optional<PeriodId> period =
        Optional.ofNullable(asOf).map(text -> Configuration.flag("--as-of", text, length::period));
    Optional<PeriodRange> range = PeriodOption.rangeIfGiven(context, cutOffs);
    Arrivals arrivals = Arrivals.asOf(context, period);
    Optional<Location> page =
        Optional.ofNullable(html).map(name -> context.open(restate.address("--html", name)));
    Completeness answer =
        period.isPresent()
            ? Completeness.of(arrivals)
            : Completeness.cached(context.folders().state(), arrivals);
    page.ifPresent(file -> CompletenessPage.write(arrivals, answer, file));
    if (backtest) {
      output.result(
          new Tested(answer, Backtest.of(arrivals.withoutSenders(), range)),
          tested -> print(tested, output));
    } else {
      output.result(answer, value -> print(value, output));
    }
    if (html != null) {
      output.remark("Wrote " + Wording.printable(html) + ".");
    }
    return Optional.empty();
  }

  record Tested(@JsonUnwrapped Completeness answer, Backtest backtest) {}

  private void print(Completeness answer, Output output) {
    if (answer.asOf() != null) {
      output.line(
          answer.table()
              + " after period "
              + answer.asOf()
              + ". Watermark: "
              + Objects.toString(answer.watermark(), "none")
              + "\n");
    }
    List<Estimate> hours = answer.hours();
    TextTable table =
        new TextTable(
            "event " + answer.grain(), "rows", "expected", "90% range", "usual", "complete", "");
    for (Estimate hour :
        hours.subList(all ? 0 : Math.max(hours.size() - HOURS_SHOWN, 0), hours.size())) {
      Estimate.Unknown unknown = hour.unknown();
      Object usual = Objects.<Object>requireNonNullElse(hour.usual(), "");
      String low = hour.lowVolume() ? "  low volume" : "";
      if (unknown != null) {
        table.add(hour.eventHour(), hour.rows(), "", "", usual, "", unknown.phrase() + low);
      } else {
        double complete = requireNonNull(hour.complete());
        ChainLadder.Forecast range = hour.forecast();
        table.add(
            hour.eventHour(),
            hour.rows(),
            range.expected(),
            range.text(" to "),
            usual,
            Completeness.percent(complete),
            bar(complete) + low + (hour.beforeFirstPeriod() ? "  before the first period" : ""));
      }
    }
    table.print(output);
    TextTable curve = new TextTable("lag", "arrived", "");
    for (Completeness.Point point :
        all ? answer.curve() : Iterables.limit(answer.curve(), LAGS_SHOWN)) {
      curve.add(point.lag(), Completeness.percent(point.share()), bar(point.share()));
      if (!all && point.share() >= 0.999) {
        break;
      }
    }
    if (!hours.isEmpty()) {
      output.line("");
    }
    curve.print(output);
    if (!answer.curve().isEmpty()) {
      output.line("");
    }
    printSenders(answer.missingSenders(), output);
    answer.advice().forEach(output::line);
  }

  private void printSenders(List<MissingSender> missing, Output output) {
    Iterables.limit(missing, all ? missing.size() : SENDERS_SHOWN)
        .forEach(sender -> output.line(sender.describe()));
    if (!all && missing.size() > SENDERS_SHOWN) {
      output.line("--all lists all " + missing.size() + " missing senders.");
    }
    missing.stream()
        .filter(MissingSender::overdue)
        .findFirst()
        .ifPresent(sender -> output.line("To stop waiting for a sender: " + sender.remedy()));
  }

  private static void print(Tested tested, Output output) {
    Backtest result = tested.backtest();
    Backtest.Score whole = result.all();
    if (whole == null) {
      output.line(
          "Nothing to test: no cut-off has an estimate, with later periods to judge it by.");
      return;
    }
    output.line(
        "At "
            + Wording.count(result.cutOffs(), "cut-off")
            + " from "
            + result.first()
            + " to "
            + result.last()
            + ", against today's counts:\n");
    TextTable table =
        new TextTable(
            "lag",
            tested.answer().grain() + "s",
            "mean error",
            "90% range held",
            "range score",
            "ladder: error",
            "held",
            "score",
            "raw count: error");
    result.lags().forEach(lag -> add(table, lag.lag(), lag.score()));
    add(table, "all", whole);
    table.print(output);
    output.line(
        "\nThe ladder is the plain chain ladder. A range's score is its width plus 20 times any miss, so lower is better.");
  }

  private static void add(TextTable table, Object lag, Backtest.Score score) {
    Backtest.Baseline plain = score.chainLadder();
    table.add(
        lag,
        score.hours(),
        rounded(score.error()),
        rounded(score.rangeHeld()),
        rounded(score.rangeScore()),
        rounded(plain.error()),
        rounded(plain.rangeHeld()),
        rounded(plain.rangeScore()),
        rounded(score.rawError()));
  }

  private static String rounded(@Nullable Double share) {
    return share == null ? "" : String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  private static String bar(double share) {
    return Strings.padEnd("#".repeat((int) (share * BAR + 1e-9)), BAR, '-');
  }
}
