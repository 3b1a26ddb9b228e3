package restate.extension.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.primitives.Doubles;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.extension.metrics.Gauges.Gauge;
import restate.model.TableName;
import restate.storage.FileWrites;
import restate.storage.Location;

/**
 * The file for the node exporter. A series that leaves it would end its alert, so a report replaces
 * only what it has news of. It keeps other tables, other commands, and the groups that it lacks.
 */
final class PrometheusFile {
  private static final String TABLE = "table";
  private static final Pattern SAMPLE =
      Pattern.compile(Metric.PREFIX + "(\\w+)\\{([^\n]*)} (\\S+)");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*+)\"");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\"\\\\])");

  private record Series(Metric metric, String table, String of) {
    Labels labels() {
      String label = metric.label();
      return label == null ? Labels.of(TABLE, table) : Labels.of(TABLE, table, label, of);
    }
  }

  private PrometheusFile() {}

  static void update(Location file, TableName name, List<Gauge> gauges) throws IOException {
    String table = name.toString();
    List<Metric.Group> renewed =
        gauges.stream()
            .map(gauge -> gauge.metric().group())
            .filter(group -> group != Metric.Group.COMMAND)
            .distinct()
            .toList();
    Map<Series, Double> values = read(file);
    values
        .keySet()
        .removeIf(old -> old.table().equals(table) && renewed.contains(old.metric().group()));
    gauges.forEach(
        gauge -> values.put(new Series(gauge.metric(), table, gauge.of()), gauge.value()));
    FileWrites.replace(file, format(values));
  }

  private static byte[] format(Map<Series, Double> values) throws IOException {
    ListMultimap<Metric, GaugeDataPointSnapshot> points =
        MultimapBuilder.enumKeys(Metric.class).arrayListValues().build();
    values.forEach(
        (series, value) ->
            points.put(series.metric(), new GaugeDataPointSnapshot(value, series.labels(), null)));
    MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    for (Metric metric : points.keySet()) {
      MetricMetadata about = new MetricMetadata(Metric.PREFIX + metric.id(), metric.help());
      snapshots.metricSnapshot(new GaugeSnapshot(about, points.get(metric)));
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, snapshots.build());
    return text.toByteArray();
  }

  /** Reads back what {@link #format} wrote, and passes over anything else. */
  private static Map<Series, Double> read(Location file) {
    Map<Series, Double> values = new LinkedHashMap<>();
    Matcher sample = SAMPLE.matcher(new String(file.readIfExists().orElse(new byte[0]), UTF_8));
    while (sample.find()) {
      Metric metric =
          Enums.getIfPresent(Metric.class, sample.group(1).toUpperCase(Locale.ROOT)).orNull();
      Map<String, String> labels = new HashMap<>();
      LABEL
          .matcher(sample.group(2))
          .results()
          .forEach(
              label -> labels.put(label.group(1), ESCAPE.matcher(label.group(2)).replaceAll("$1")));
      String table = labels.get(TABLE);
      Double value = Doubles.tryParse(sample.group(3));
      if (metric != null && table != null && value != null) {
        values.put(new Series(metric, table, labels.getOrDefault(metric.label(), "")), value);
      }
    }
    return values;
  }
}
