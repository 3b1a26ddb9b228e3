package restate.command.status;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.extension.RecentHour;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.report.HtmlPage;
import restate.storage.Location;

/** The page that {@code status --html} writes. */
public final class StatusPage {
  private static final int MOST_LISTED = 6;

  /** An hour with less than this share of its rows is listed as incomplete. */
  private static final double COMPLETE = 0.99;

  private StatusPage() {}

  public static void write(FleetStatus fleet, Instant now, Location file) {
    List<FleetStatus.Table> tables = fleet.worstFirst();
    HtmlPage.write(
        "status.html",
        Map.of(
            "headline",
            fleet.headline(),
            "now",
            time(now),
            "several",
            tables.size() > 1,
            "tables",
            IntStream.range(0, tables.size()).mapToObj(at -> values(tables.get(at), at)).toList()),
        file);
  }

  private static Map<String, Object> values(FleetStatus.Table table, int number) {
    Map<String, Object> values = new HashMap<>();
    values.put("number", number);
    values.put("name", table.name());
    values.put("verdict", table.verdict());
    values.put("healthy", table.isHealthy());
    values.put("age", table.age());
    values.put("next", list(table.next()));
    boolean isMild =
        table.gravest().filter(kind -> kind.compareTo(TableHealth.Kind.STALE) > 0).isPresent();
    values.put("tone", table.isHealthy() ? "good" : isMild ? "doubt" : "bad");
    List<String> problems = new ArrayList<>();
    table.failure().ifPresent(failure -> problems.add(failure.getMessage()));
    table.health().ifPresent(found -> found.problems().forEach(one -> problems.add(one.message())));
    values.put("problems", list(problems));
    table.health().ifPresent(health -> addFigures(health, values));
    return values;
  }

  private static void addFigures(TableHealth health, Map<String, Object> values) {
    Status status = health.status();
    long waiting =
        status.files().stream()
            .filter(one -> one.state() == Status.State.NEW || one.state() == Status.State.PENDING)
            .count();
    Stream<RecentHour> doubtful =
        health.hours().stream()
            .filter(hour -> hour.lowVolume() || requireNonNullElse(hour.complete(), 1.0) < COMPLETE)
            .sorted(Comparator.comparing(hour -> !hour.lowVolume()));
    values.put("rows", Wording.number(status.rows()));
    values.put(
        "newest",
        status.periods().isEmpty() ? "none" : Lists.reverse(status.periods()).get(0).processTime());
    values.put("waiting", Wording.number(waiting));
    values.put("hours", list(doubtful.map(StatusPage::hour).toList()));
    values.put(
        "restatements", list(Lists.transform(health.restatements(), StatusPage::restatement)));
  }

  private static Map<String, Object> hour(RecentHour hour) {
    return Map.of(
        "hour",
        hour.eventHour().digits(),
        "count",
        Wording.number(hour.rows()),
        "usual",
        Optional.ofNullable(hour.usual()).map(Wording::number).orElse(""),
        "complete",
        Optional.ofNullable(hour.complete())
            .map(share -> (long) Math.floor(100 * share) + "%")
            .orElse(""),
        "low",
        hour.lowVolume());
  }

  private static Map<String, Object> restatement(TableHealth.Restatement one) {
    Version version = one.made().version();
    RunStamp run = one.made().run();
    return Map.of(
        "period",
        version.processTime().digits(),
        "what",
        Wording.label(version.kind())
            + ", "
            + Wording.number(one.rowsBefore())
            + " to "
            + Wording.count(version.rows(), "row"),
        "who",
        run.by() + ", " + time(run.started()),
        "reason",
        Strings.nullToEmpty(run.reason()));
  }

  private static Map<String, Object> list(List<?> all) {
    return Map.of(
        "any",
        !all.isEmpty(),
        "items",
        all.stream().limit(MOST_LISTED).toList(),
        "more",
        all.size() > MOST_LISTED ? Wording.number(all.size() - MOST_LISTED) : "");
  }

  private static String time(Instant time) {
    return time.toString().substring(0, "2017-01-12T00:00".length()).replace('T', ' ') + " UTC";
  }
}
