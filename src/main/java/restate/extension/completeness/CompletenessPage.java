package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.report.HtmlPage;
import restate.storage.Location;

/** The page that {@code --html} writes. Its template reads the records by name. */
final class CompletenessPage {
  private static final int MOST_LISTED = 24;

  /** A titled list, of which the newest items are shown. */
  private record Listing(String title, String size, List<?> items, String more) {}

  private record Sender(String text, String held, String remedy) {}

  private record Item(Object period, String text) {}

  /** A 90% range, whose start and length are percentages of the longest bar. */
  private record RangeBar(String text, String from, String length) {}

  private CompletenessPage() {}

  /** Writes the whole page or nothing, in place of any older one. */
  static void write(Arrivals arrivals, Completeness answer, Location file) {
    List<PeriodSummary> periods = arrivals.periods();
    Optional<Instant> watermark =
        arrivals.watermark().map(time -> time.truncatedTo(ChronoUnit.SECONDS));
    Map<String, Object> values = new HashMap<>();
    values.put("table", answer.table());
    values.put("unit", answer.grain());
    values.put("advice", answer.advice());
    values.put("asOf", Objects.toString(answer.asOf(), "none"));
    values.put("watermark", watermark.map(Instant::toString).orElse("none"));
    values.put("rows", Wording.number(periods.stream().mapToLong(PeriodSummary::rows).sum()));
    values.put("periods", Wording.number(periods.size()));
    values.put("hours", hours(answer));
    values.put("anyMissing", !answer.missingSenders().isEmpty());
    values.put("missing", senders(answer));
    values.put("lists", lists(arrivals));
    if (!answer.curve().isEmpty()) {
      values.put("curve", Chart.ofCurve(answer));
    }
    if (!answer.hours().isEmpty()) {
      values.put("triangle", Chart.ofTriangle(arrivals, answer));
    }
    if (!periods.isEmpty()) {
      values.put("history", Chart.ofHistory(arrivals, answer.missingSenders()));
    }
    HtmlPage.write("completeness.html", values, file);
  }

  /** Returns the lines of the table of hours, newest first, with all bars on the same scale. */
  private static List<Map<String, Object>> hours(Completeness answer) {
    List<Estimate> hours = Lists.reverse(answer.hours()).stream().limit(MOST_LISTED).toList();
    double longest =
        hours.stream()
            .mapToLong(hour -> Objects.requireNonNullElse(hour.high(), hour.rows()))
            .reduce(1, Math::max);
    return Lists.transform(
        hours, hour -> line(hour, answer, rows -> Chart.number(100 * rows / longest)));
  }

  private static Map<String, Object> line(
      Estimate hour, Completeness answer, LongFunction<String> bar) {
    Map<String, Object> line = new HashMap<>();
    line.put("hour", hour.eventHour().digits());
    line.put("count", Wording.number(hour.rows()));
    line.put("bar", bar.apply(hour.rows()));
    line.put("low", hour.lowVolume());
    line.put("lacks", MissingSender.holding(hour.eventHour(), answer.missingSenders()));
    line.put("early", hour.beforeFirstPeriod());
    Estimate.Unknown unknown = hour.unknown();
    if (unknown != null) {
      line.put("unknown", unknown.phrase());
      return line;
    }
    ChainLadder.Forecast range = hour.forecast();
    line.put("expected", Wording.number(range.expected()));
    line.put("complete", Completeness.percent(requireNonNull(hour.complete())));
    line.put("ghost", bar.apply(range.expected()));
    if (range.low() < range.high()) {
      String length = bar.apply(range.high() - range.low());
      line.put("range", new RangeBar(range.text(" – "), bar.apply(range.low()), length));
    }
    return line;
  }

  /** The largest senders are listed first. */
  private static Listing senders(Completeness answer) {
    return list(
        "Missing senders",
        Lists.reverse(answer.missingSenders()),
        sender -> sender(sender, answer));
  }

  private static Sender sender(MissingSender sender, Completeness answer) {
    List<EventHour> held = sender.heldHours();
    return new Sender(
        sender.describe(),
        held.isEmpty()
            ? ""
            : "It holds up "
                + Wording.count(held.size(), "event " + answer.grain())
                + ", from "
                + held.get(0)
                + " on.",
        sender.overdue() ? sender.remedy() : "");
  }

  private static List<Listing> lists(Arrivals arrivals) {
    Ledger ledger = arrivals.ledger();
    List<PeriodSummary> periods = arrivals.periods();
    List<PeriodSummary> rejects = periods.stream().filter(one -> one.rejected() > 0).toList();
    List<PeriodSummary> restated =
        periods.stream()
            .filter(one -> one.version() > 1)
            .sorted(Comparator.comparing(PeriodSummary::run))
            .toList();
    return List.of(
        list("Gaps", arrivals.gaps(periods), gap -> new Item(gap, "not loaded")),
        list("Refused", ledger.refusals(), one -> new Item(one.processTime(), one.reason())),
        list(
            "Unfinished",
            ledger.unfinished(),
            one -> new Item(one, "being changed, or interrupted")),
        list("Rejects", rejects, CompletenessPage::rejects),
        list("Restatements", restated, one -> restatement(ledger.period(one.processTime()))));
  }

  private static Item rejects(PeriodSummary period) {
    long records =
        period.rows()
            + period.rejected()
            + period.dropped()
            + period.duplicates()
            + period.expired();
    return new Item(
        period.processTime(),
        Wording.count(period.rejected(), "bad row") + " of " + Wording.number(records));
  }

  private static Item restatement(PeriodHistory history) {
    PeriodHistory.Committed last = Lists.reverse(history.versions()).get(0);
    Version version = last.version();
    return new Item(
        version.processTime(),
        version.kind().name().toLowerCase(Locale.ROOT)
            + " in run "
            + last.run().number()
            + " by "
            + last.run().by()
            + ": "
            + Wording.number(history.version(version.number() - 1).orElseThrow().rows())
            + " to "
            + Wording.count(version.rows(), "row")
            + ", version "
            + version.number());
  }

  private static <T> Listing list(String title, List<T> all, Function<T, ?> item) {
    return new Listing(
        title,
        Wording.number(all.size()),
        Lists.reverse(all).stream().limit(MOST_LISTED).map(item).toList(),
        all.size() > MOST_LISTED ? Wording.number(all.size() - MOST_LISTED) : "");
  }
}
