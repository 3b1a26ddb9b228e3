package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.report.HtmlPage;
import restate.storage.Location;

/** The page that {@code --html} writes. */
final class CompletenessPage {
  private static final int MOST_LISTED = 24;

  private CompletenessPage() {}

  /** Writes the whole page or nothing, replacing any older one, and returns the data shown. */
  static Completeness write(Arrivals arrivals, Location file) {
    Completeness answer = Completeness.of(arrivals);
    HtmlPage.write("completeness.html", values(arrivals, answer), file);
    return answer;
  }

  private static Map<String, Object> values(Arrivals arrivals, Completeness answer) {
    List<PeriodSummary> periods = arrivals.periods();
    Map<String, Object> values = new HashMap<>();
    values.put("table", answer.table().toString());
    values.put("unit", answer.grain().toString());
    values.put("advice", answer.advice());
    values.put("asOf", Objects.toString(answer.asOf(), "none"));
    values.put(
        "watermark",
        arrivals
            .watermark()
            .map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString())
            .orElse("none"));
    values.put("rows", Wording.number(periods.stream().mapToLong(PeriodSummary::rows).sum()));
    values.put("periods", Wording.number(periods.size()));
    values.put("hours", hours(answer));
    if (!answer.curve().isEmpty()) {
      values.put("curve", Charts.curve(answer));
    }
    if (!answer.hours().isEmpty()) {
      values.put("triangle", Charts.triangle(arrivals, answer));
    }
    if (!periods.isEmpty()) {
      values.put("history", Charts.history(arrivals));
    }
    Ledger ledger = arrivals.ledger();
    values.put(
        "lists",
        List.of(
            list("Gaps", arrivals.gaps(periods), gap -> item(gap, "not loaded")),
            list(
                "Refused",
                ledger.refusals(),
                refused -> item(refused.processTime(), refused.reason())),
            list(
                "Unfinished",
                ledger.unfinished(),
                period -> item(period, "being changed, or interrupted")),
            list(
                "Rejects",
                periods.stream().filter(p -> p.rejected() > 0).toList(),
                p ->
                    item(
                        p.processTime(),
                        Wording.count(p.rejected(), "bad row")
                            + " of "
                            + Wording.number(
                                p.rows()
                                    + p.rejected()
                                    + p.dropped()
                                    + p.duplicates()
                                    + p.expired()))),
            list(
                "Restatements",
                periods.stream()
                    .filter(p -> p.version() > 1)
                    .sorted(Comparator.comparing(PeriodSummary::run))
                    .toList(),
                p -> item(p.processTime(), restatement(ledger.period(p.processTime()))))));
    return values;
  }

  /** Returns the lines of the table of hours, newest first, with all bars on the same scale. */
  private static List<Map<String, Object>> hours(Completeness answer) {
    List<Estimate> hours = Lists.reverse(answer.hours()).stream().limit(MOST_LISTED).toList();
    double longest =
        hours.stream()
            .mapToLong(hour -> Objects.requireNonNullElse(hour.high(), hour.rows()))
            .reduce(1, Math::max);
    List<Map<String, Object>> lines = new ArrayList<>();
    for (Estimate hour : hours) {
      Map<String, Object> line = new HashMap<>();
      line.put("hour", hour.eventHour().digits());
      line.put("count", Wording.number(hour.rows()));
      line.put("bar", Charts.number(100 * hour.rows() / longest));
      line.put("low", hour.lowVolume());
      line.put("early", hour.beforeFirstPeriod());
      Estimate.Unknown unknown = hour.unknown();
      if (unknown != null) {
        line.put("unknown", unknown.phrase());
      } else {
        long expected = requireNonNull(hour.expected());
        long low = requireNonNull(hour.low());
        long high = requireNonNull(hour.high());
        line.put("expected", Wording.number(expected));
        line.put("complete", Completeness.percent(requireNonNull(hour.complete())));
        line.put("ghost", Charts.number(100 * expected / longest));
        if (low < high) {
          line.put(
              "range",
              Map.of(
                  "text",
                  Wording.number(low) + " – " + Wording.number(high),
                  "from",
                  Charts.number(100 * low / longest),
                  "length",
                  Charts.number(100 * (high - low) / longest)));
        }
      }
      lines.add(line);
    }
    return lines;
  }

  private static String restatement(PeriodHistory history) {
    PeriodHistory.Committed last = Lists.reverse(history.versions()).get(0);
    Version version = last.version();
    return version.kind().name().toLowerCase(Locale.ROOT)
        + " in run "
        + last.run().number()
        + " by "
        + last.run().by()
        + ": "
        + Wording.number(history.version(version.number() - 1).orElseThrow().rows())
        + " to "
        + Wording.count(version.rows(), "row")
        + ", version "
        + version.number();
  }

  private static <T> Map<String, Object> list(
      String title, List<T> all, Function<T, Map<String, String>> item) {
    return Map.of(
        "title",
        title,
        "size",
        Wording.number(all.size()),
        "items",
        Lists.reverse(all).stream().limit(MOST_LISTED).map(item).toList(),
        "more",
        all.size() > MOST_LISTED ? Wording.number(all.size() - MOST_LISTED) : "");
  }

  private static Map<String, String> item(Object periods, String text) {
    return Map.of("period", periods.toString(), "text", text);
  }
}
