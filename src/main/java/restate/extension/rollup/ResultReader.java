package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import restate.hive.HiveSession;
import restate.hive.Quoting;
import restate.hive.ResultSink;
import restate.hive.Template;
import restate.model.Column;
import restate.model.HiveTime;

/** Streams the rows of a rollup's result table out of Hive, with times and dates as text. */
record ResultReader(HiveSession session, RollupTables tables) {
  private static final int BOUNDS = 2;

  /**
   * Hive 4 would hold the whole result in the server's heap before it sends a row (HIVE-29632).
   * Only transactional tables need that, and a result table is not one.
   */
  private static final String CACHING = "hive.fetch.task.caching";

  /** Reads the rows that meet a condition. The first two columns must be the window's bounds. */
  void read(List<Column> columns, String condition, ResultSink sink) {
    // Spelling the bounds would take half of the server's time. Seconds say the same, except that
    // they depend on the zone, and that a session's bounds have fractions.
    boolean asSeconds =
        !tables.settings().window().session()
            && session.setting("hive.local.time.zone").equals(Optional.of("UTC"));
    StringJoiner selected = new StringJoiner(", ");
    for (int at = 0; at < columns.size(); at++) {
      String name = Quoting.name(columns.get(at).name());
      if (asSeconds && at < BOUNDS) {
        selected.add("to_unix_timestamp(" + name + ")");
      } else {
        // The driver's own times pass through the default zone and the Julian calendar.
        selected.add(columns.get(at).type().isTime() ? "CAST(" + name + " AS string)" : name);
      }
    }
    String query =
        tables
            .template("rollup/read-result")
            .with("columns", selected.toString())
            .with("days", condition)
            .render();
    boolean turnedOff = session.isOn(CACHING) && session.trySet(caching(false)).isEmpty();
    try {
      session.stream(query, asSeconds ? new BoundSpeller(sink) : sink);
    } finally {
      if (turnedOff) {
        session.trySet(caching(true));
      }
    }
  }

  private static String caching(boolean on) {
    return Template.named("hive/set").with("setting", CACHING + "=" + on).render();
  }

  /** Turns the bounds from seconds into text. Most rows have the same bounds as the one before. */
  private static final class BoundSpeller implements ResultSink {
    private final ResultSink sink;
    private final long[] seconds = {Long.MIN_VALUE, Long.MIN_VALUE};
    private final String[] spelled = {"", ""};

    BoundSpeller(ResultSink sink) {
      this.sink = sink;
    }

    @Override
    public void row(List<@Nullable Object> values) {
      List<@Nullable Object> row = new ArrayList<>(values);
      for (int at = 0; at < BOUNDS; at++) {
        long bound = (Long) requireNonNull(values.get(at));
        if (bound != seconds[at]) {
          seconds[at] = bound;
          spelled[at] = HiveTime.spell(Instant.ofEpochSecond(bound));
        }
        row.set(at, spelled[at]);
      }
      sink.row(row);
    }
  }
}
