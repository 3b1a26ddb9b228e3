package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Longs;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.ledger.PeriodSummary;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** One of the page's three charts, as boxes and labels in SVG units. Its template reads them. */
final class Chart {
  private static final double LEFT = 56;
  private static final double TOP = 10;
  private static final double FOOT = 26;
  private static final int MOST_HOURS = 168;
  private static final int MOST_LAGS = 60;
  private static final int MOST_BARS = 366;
  private static final int SHADES = 6;

  /** The width that a label below the plot needs. */
  private static final int LABEL = 96;

  private final double width;
  private final double height;
  private final List<Box> boxes = new ArrayList<>();
  private final List<Label> labels = new ArrayList<>();

  private record Box(String kind, String x, String y, String w, String h, String tip) {}

  private record Label(String anchor, String x, String y, String text) {}

  /** Creates a chart whose plot area, without the axes, has this size. */
  private Chart(double width, double height) {
    this.width = width;
    this.height = height;
  }

  static String number(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  /** Draws the arrival curve, up to a little past the lag by which nearly all rows have arrived. */
  static Map<String, Object> ofCurve(Completeness answer) {
    int end = Completeness.firstLagWith(answer.curve(), 0.999) + 2;
    List<Completeness.Point> points =
        answer.curve().stream().filter(point -> point.lag() <= end).toList();
    Chart chart = new Chart(400, 220);
    for (int quarter = 0; quarter <= 4; quarter++) {
      chart.box("grid", 0, 1 - quarter / 4.0, 1, 0.004, "");
      chart.beside(1 - quarter / 4.0, 25 * quarter + "%");
    }
    double each = 1.0 / points.size();
    for (int i = 0; i < points.size(); i++) {
      Completeness.Point point = points.get(i);
      String kind = point.lag() < requireNonNull(answer.cutOff()).lag() ? "s3" : "s5";
      String tip = Completeness.percent(point.share()) + " after " + answer.lagText(point.lag());
      chart.box(kind, (i + 0.1) * each, 1 - point.share(), 0.8 * each, point.share(), tip);
      if (i % every(points.size(), 12) == 0) {
        chart.below((i + 0.5) * each, answer.lagText(point.lag()));
      }
    }
    return chart.values();
  }

  /** Draws the triangle. Event hours run across and lags down, so a period is a diagonal. */
  static Map<String, Object> ofTriangle(Arrivals arrivals, Completeness answer) {
    Grain grain = arrivals.grain();
    long last = arrivals.step(Lists.reverse(answer.hours()).get(0).eventHour());
    Triangle triangle = Triangle.of(arrivals, last - MOST_HOURS + 1);
    long first = triangle.hours().stream().reduce(last, Math::min);
    int deepest = triangle.firstLag();
    long most = 1;
    for (long hour : triangle.hours().headSet(last, true)) {
      for (int lag = triangle.firstLag(); lag <= Math.min(triangle.horizon(), MOST_LAGS); lag++) {
        deepest = triangle.newRows(hour, lag) > 0 ? Math.max(deepest, lag) : deepest;
        most = Math.max(most, triangle.newRows(hour, lag));
      }
    }
    int lags = deepest - triangle.firstLag() + 1;
    int hours = (int) (last - first + 1);
    Chart chart = new Chart(widthFor(hours), Math.min(260, lags * 28));
    long began = arrivals.step(arrivals.oldest());
    for (int row = 0; row < lags; row++) {
      int lag = triangle.firstLag() + row;
      long end = Math.min(last, triangle.age(0) - lag);
      for (long hour = Math.max(first, began - lag); hour <= end; hour++) {
        long rows = triangle.newRows(hour, lag);
        boolean gap = rows == 0 && !triangle.isLoaded(hour, lag) && lag < triangle.age(hour);
        String kind = gap ? "gap" : shade(rows, most);
        String what = gap ? "not loaded" : Wording.count(rows, "row");
        String tip = rows > 0 || gap ? grain.hourAt(hour) + ", lag " + lag + ": " + what : "";
        double x = (double) (hour - first) / hours;
        chart.box(kind, x, (double) row / lags, 0.94 / hours, 0.94 / lags, tip);
      }
      if (row % every(lags, 10) == 0) {
        chart.beside((row + 0.5) / lags, answer.lagText(lag));
      }
    }
    for (int column = 0; column < hours; column += every(hours, (int) chart.width / LABEL)) {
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
  static Map<String, Object> ofHistory(Arrivals arrivals, List<MissingSender> missing) {
    long start = arrivals.start(arrivals.oldest());
    long count = (arrivals.start(arrivals.newest()) - start) / arrivals.periodSeconds() + 1;
    long secondsPerBar = arrivals.periodSeconds() * every(count, MOST_BARS);
    Function<PeriodId, Long> bar = period -> (arrivals.start(period) - start) / secondsPerBar;
    Map<Long, List<PeriodSummary>> bars =
        Multimaps.asMap(Multimaps.index(arrivals.periods(), one -> bar.apply(one.processTime())));
    long columns = bar.apply(arrivals.newest()) + 1;
    double most = bars.values().stream().mapToDouble(Chart::meanRows).reduce(1, Math::max);
    Chart chart = new Chart(widthFor(columns), 130);
    double each = 1.0 / columns;
    bars.forEach(
        (index, some) -> {
          PeriodId first = some.get(0).processTime();
          PeriodId last = Lists.reverse(some).get(0).processTime();
          String name = new PeriodRange(first, last).toString();
          boolean lacking =
              missing.stream()
                  .anyMatch(
                      one ->
                          one.since().compareTo(last) <= 0 && one.through().compareTo(first) >= 0);
          String rows = Wording.count(some.stream().mapToLong(PeriodSummary::rows).sum(), "row");
          double tall = 0.64 * meanRows(some) / most;
          chart.box(
              lacking ? "lacking" : "s4",
              index * each,
              0.64 - tall,
              0.85 * each,
              tall,
              name + ": " + rows);
          if (some.stream().anyMatch(period -> period.rejected() > 0)) {
            chart.box("reject", index * each, 0.80, 0.85 * each, 0.08, name);
          }
          if (some.stream().anyMatch(period -> period.version() > 1)) {
            chart.box("restated", index * each, 0.92, 0.85 * each, 0.08, name);
          }
          if (index % every(columns, (int) chart.width / LABEL) == 0) {
            chart.below((index + 0.42) * each, first.digits());
          }
        });
    for (PeriodRange gap : arrivals.gaps(arrivals.periods())) {
      long from = bar.apply(gap.first());
      double wide = (bar.apply(gap.last()) - from + 0.85) * each;
      chart.box("gap", from * each, 0.68, wide, 0.08, gap.toString());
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

  /** Returns the CSS class for a count, on a logarithmic scale. */
  private static String shade(long rows, long most) {
    return "s" + (int) Math.ceil(SHADES * Math.log1p((double) rows) / Math.log1p((double) most));
  }

  private static double meanRows(List<PeriodSummary> periods) {
    return periods.stream().mapToLong(PeriodSummary::rows).average().orElseThrow();
  }

  private static double widthFor(long columns) {
    return Longs.constrainToRange(columns, 4, 10) * (double) LABEL;
  }

  /** Returns the stride that picks at most {@code most} out of {@code count} items. */
  private static int every(long count, int most) {
    return (int) ((count + most - 1) / most);
  }

  /** Adds a box. Its position and size are fractions of the plot area. */
  private void box(String kind, double x, double y, double wide, double tall, String tip) {
    String left = number(LEFT + x * width);
    String top = number(TOP + y * height);
    boxes.add(new Box(kind, left, top, number(wide * width), number(tall * height), tip));
  }

  private void beside(double y, String text) {
    labels.add(new Label("end", number(LEFT - 6), number(TOP + y * height + 4), text));
  }

  private void below(double x, String text) {
    labels.add(new Label("middle", number(LEFT + x * width), number(TOP + height + 18), text));
  }

  private Map<String, Object> values() {
    String outerWidth = number(LEFT + width + 24);
    String outerHeight = number(TOP + height + FOOT);
    return Map.of("width", outerWidth, "height", outerHeight, "boxes", boxes, "labels", labels);
  }
}
