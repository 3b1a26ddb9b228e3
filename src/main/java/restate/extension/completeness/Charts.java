package restate.extension.completeness;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import restate.error.Wording;
import restate.ledger.PeriodSummary;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** Lays out the page's three charts as boxes and labels, in SVG units. */
final class Charts {
  private static final double LEFT = 56;
  private static final double TOP = 10;
  private static final double FOOT = 26;
  private static final int MOST_HOURS = 168;
  private static final int MOST_LAGS = 60;
  private static final int MOST_BARS = 366;
  private static final int SHADES = 6;

  private final double width;
  private final double height;
  private final List<Map<String, String>> boxes = new ArrayList<>();
  private final List<Map<String, String>> labels = new ArrayList<>();

  /** Creates a chart whose plot area, without the axes, has this size. */
  private Charts(double width, double height) {
    this.width = width;
    this.height = height;
  }

  static String number(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  /** Draws the arrival curve, up to a little past the lag by which nearly all rows have arrived. */
  static Map<String, Object> curve(Completeness answer) {
    int end = Completeness.firstLagWith(answer.curve(), 0.999) + 2;
    List<Completeness.Point> points =
        answer.curve().stream().filter(point -> point.lag() <= end).toList();
    Charts chart = new Charts(400, 220);
    for (int quarter = 0; quarter <= 4; quarter++) {
      chart.box("grid", 0, 1 - quarter / 4.0, 1, 0.004, "");
      chart.beside(1 - quarter / 4.0, 25 * quarter + "%");
    }
    double each = 1.0 / points.size();
    for (int i = 0; i < points.size(); i++) {
      Completeness.Point point = points.get(i);
      String kind = point.lag() < requireNonNull(answer.cutOff()).lag() ? "s3" : "s5";
      chart.box(
          kind,
          (i + 0.1) * each,
          1 - point.share(),
          0.8 * each,
          point.share(),
          Completeness.percent(point.share()) + " after " + answer.lagText(point.lag()));
      if (i % every(points.size(), 12) == 0) {
        chart.below((i + 0.5) * each, answer.lagText(point.lag()));
      }
    }
    return chart.values();
  }

  /** Draws the triangle. Event hours run across and lags down, so a period is a diagonal. */
  static Map<String, Object> triangle(Arrivals arrivals, Completeness answer) {
    Grain grain = arrivals.grain();
    long last = grain.index(Lists.reverse(answer.hours()).get(0).eventHour().start());
    Triangle triangle = Triangle.of(arrivals, last - MOST_HOURS + 1);
    long first = triangle.hours().stream().reduce(last, Math::min);
    int deepest = triangle.firstLag();
    long most = 1;
    for (long hour : triangle.hours().headSet(last, true)) {
      for (int lag = triangle.firstLag(); lag <= Math.min(triangle.horizon(), MOST_LAGS); lag++) {
        deepest = came(triangle, hour, lag) > 0 ? Math.max(deepest, lag) : deepest;
        most = Math.max(most, came(triangle, hour, lag));
      }
    }
    int lags = deepest - triangle.firstLag() + 1;
    int hours = (int) (last - first + 1);
    Charts chart = new Charts(Math.min(960, Math.max(hours, 4) * 96), Math.min(260, lags * 28));
    long began = arrivals.step(arrivals.start(arrivals.periods().get(0).processTime()));
    for (int row = 0; row < lags; row++) {
      int lag = triangle.firstLag() + row;
      for (long hour = Math.max(first, began - lag);
          hour <= last && lag <= triangle.age(hour);
          hour++) {
        long rows = came(triangle, hour, lag);
        boolean gap = rows == 0 && !triangle.isLoaded(hour, lag) && lag < triangle.age(hour);
        chart.box(
            gap
                ? "gap"
                : "s"
                    + (int)
                        Math.ceil(SHADES * Math.log1p((double) rows) / Math.log1p((double) most)),
            (double) (hour - first) / hours,
            (double) row / lags,
            0.94 / hours,
            0.94 / lags,
            rows > 0 || gap
                ? grain.hourAt(hour)
                    + ", lag "
                    + lag
                    + ": "
                    + (gap ? "not loaded" : Wording.count(rows, "row"))
                : "");
      }
      if (row % every(lags, 10) == 0) {
        chart.beside((row + 0.5) / lags, answer.lagText(lag));
      }
    }
    for (int column = 0; column < hours; column += every(hours, (int) chart.width / 96)) {
      chart.below((column + 0.5) / hours, grain.hourAt(first + column).digits());
    }
    Map<String, Object> values = new HashMap<>(chart.values());
    values.put("most", Wording.number(most));
    return values;
  }

  /**
   * Draws the rows per period over all time, with several periods to a bar if necessary. Marks
   * below the bars show gaps, rejects and restatements.
   */
  static Map<String, Object> history(Arrivals arrivals) {
    List<PeriodSummary> periods = arrivals.periods();
    long start = arrivals.start(periods.get(0).processTime());
    long count = (arrivals.start(arrivals.newest()) - start) / arrivals.periodSeconds() + 1;
    long perBar = every(count, MOST_BARS);
    ToLongFunction<PeriodId> bar =
        period -> (arrivals.start(period) - start) / arrivals.periodSeconds() / perBar;
    Map<Long, List<PeriodSummary>> bars =
        periods.stream()
            .collect(
                groupingBy(
                    period -> bar.applyAsLong(period.processTime()), TreeMap::new, toList()));
    long columns = bar.applyAsLong(arrivals.newest()) + 1;
    double most = bars.values().stream().mapToDouble(Charts::meanRows).reduce(1, Math::max);
    Charts chart = new Charts(Math.min(960, Math.max(columns, 4) * 96), 130);
    double each = 1.0 / columns;
    bars.forEach(
        (index, some) -> {
          String name =
              new PeriodRange(some.get(0).processTime(), some.get(some.size() - 1).processTime())
                  .toString();
          double tall = 0.64 * meanRows(some) / most;
          chart.box(
              "s4",
              index * each,
              0.64 - tall,
              0.85 * each,
              tall,
              name
                  + ": "
                  + Wording.count(some.stream().mapToLong(PeriodSummary::rows).sum(), "row"));
          if (some.stream().anyMatch(period -> period.rejected() > 0)) {
            chart.box("reject", index * each, 0.80, 0.85 * each, 0.08, name);
          }
          if (some.stream().anyMatch(period -> period.version() > 1)) {
            chart.box("restated", index * each, 0.92, 0.85 * each, 0.08, name);
          }
          if (index % every(columns, (int) chart.width / 96) == 0) {
            chart.below((index + 0.42) * each, some.get(0).processTime().digits());
          }
        });
    for (PeriodRange gap : arrivals.gaps(periods)) {
      long from = bar.applyAsLong(gap.first());
      chart.box(
          "gap",
          from * each,
          0.68,
          (bar.applyAsLong(gap.last()) - from + 0.85) * each,
          0.08,
          gap.toString());
    }
    chart.beside(0, brief(most));
    chart.beside(0.72, "gaps");
    chart.beside(0.84, "rejects");
    chart.beside(0.96, "restated");
    return chart.values();
  }

  /** Formats a number to fit beside an axis, as in {@code 950}, {@code 12K} or {@code 3M}. */
  private static String brief(double rows) {
    return NumberFormat.getCompactNumberInstance(Locale.US, NumberFormat.Style.SHORT)
        .format(Math.round(rows));
  }

  private static double meanRows(List<PeriodSummary> periods) {
    return periods.stream().mapToLong(PeriodSummary::rows).average().orElseThrow();
  }

  private static long came(Triangle triangle, long hour, int lag) {
    return triangle.rows(hour, lag) - triangle.rows(hour, lag - 1);
  }

  /** Returns the stride that picks at most {@code most} out of {@code count} items. */
  private static int every(long count, int most) {
    return (int) ((count + most - 1) / most);
  }

  /** Adds a box. Its position and size are fractions of the plot area. */
  private void box(String kind, double x, double y, double wide, double tall, String tip) {
    boxes.add(
        Map.of(
            "kind",
            kind,
            "x",
            number(LEFT + x * width),
            "y",
            number(TOP + y * height),
            "w",
            number(wide * width),
            "h",
            number(tall * height),
            "tip",
            tip));
  }

  private void beside(double y, String text) {
    labels.add(
        Map.of(
            "anchor",
            "end",
            "x",
            number(LEFT - 6),
            "y",
            number(TOP + y * height + 4),
            "text",
            text));
  }

  private void below(double x, String text) {
    labels.add(
        Map.of(
            "anchor",
            "middle",
            "x",
            number(LEFT + x * width),
            "y",
            number(TOP + height + 18),
            "text",
            text));
  }

  private Map<String, Object> values() {
    return Map.of(
        "width",
        number(LEFT + width + 24),
        "height",
        number(TOP + height + FOOT),
        "boxes",
        boxes,
        "labels",
        labels);
  }
}
