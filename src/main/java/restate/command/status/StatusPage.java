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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.extension.MissingSender;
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

  // The template reads the components of these records by name.
  record Listing(boolean any, List<?> items, String more) {}

  record Hour(
      String hour, String count, String usual, String complete, boolean low, String lacks) {}

  record Change(String period, String what, String who, String reason) {}

  private StatusPage() {}

  public static void write(FleetStatus fleet, Instant now, Location file) {
    List<FleetStatus.Table> tables = fleet.worstFirst();
    Map<String, Object> page = new HashMap<>();
    page.put("headline", fleet.headline());
    page.put("now", time(now));
    page.put("several", tables.size() > 1);
    page.put(
        "tables",
        IntStream.range(0, tables.size()).mapToObj(at -> values(tables.get(at), at)).toList());
    HtmlPage.write("status.html", page, file);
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
            .filter(
                hour ->
                    hour.lowVolume()
                        || requireNonNullElse(hour.complete(), 1.0) < COMPLETE
                        || !MissingSender.holding(hour.eventHour(), status.missingSenders())
                            .isEmpty())
            .sorted(Comparator.comparing(hour -> !hour.lowVolume()));
    values.put("rows", Wording.number(status.rows()));
    values.put(
        "newest",
        status.periods().isEmpty() ? "none" : Lists.reverse(status.periods()).get(0).processTime());
    values.put("waiting", Wording.number(waiting));
    values.put("hours", list(doubtful.map(hour -> hour(hour, status)).toList()));
    values.put(
        "restatements", list(Lists.transform(health.restatements(), StatusPage::restatement)));
  }

  private static Hour hour(RecentHour hour, Status status) {
    Long usual = hour.usual();
    Double share = hour.complete();
    return new Hour(
        hour.eventHour().digits(),
        Wording.number(hour.rows()),
        usual == null ? "" : Wording.number(usual),
        share == null ? "" : (long) Math.floor(100 * share) + "%",
        hour.lowVolume(),
        MissingSender.holding(hour.eventHour(), status.missingSenders()));
  }

  private static Change restatement(TableHealth.Restatement one) {
    Version version = one.made().version();
    RunStamp run = one.made().run();
    String rows = Wording.number(one.rowsBefore()) + " to " + Wording.count(version.rows(), "row");
    return new Change(
        version.processTime().digits(),
        Wording.label(version.kind()) + ", " + rows,
        run.by() + ", " + time(run.started()),
        Strings.nullToEmpty(run.reason()));
  }

  private static Listing list(List<?> all) {
    String more = all.size() > MOST_LISTED ? Wording.number(all.size() - MOST_LISTED) : "";
    return new Listing(!all.isEmpty(), all.stream().limit(MOST_LISTED).toList(), more);
  }

  private static String time(Instant time) {
    return time.toString().substring(0, "2017-01-12T00:00".length()).replace('T', ' ') + " UTC";
  }
}
