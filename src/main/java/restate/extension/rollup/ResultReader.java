package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.HiveTime;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.sql.Template;
import restate.table.hive.client.HiveSession;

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
    // Spelling the bounds would take half of the server's time. The start in seconds says the same,
    // except that it depends on the zone, and that sessions have fractions and no fixed length.
    Window window = tables.settings().window();
    boolean asSeconds =
        !window.session() && session.setting("hive.local.time.zone").equals(Optional.of("UTC"));
    StringJoiner selected = new StringJoiner(", ");
    if (asSeconds) {
      selected.add("to_unix_timestamp(" + Quoting.name(columns.get(0).name()) + ")");
    }
    for (Column column : columns.subList(asSeconds ? BOUNDS : 0, columns.size())) {
      String name = Quoting.name(column.name());
      // The driver's own times pass through the default zone and the Julian calendar.
      selected.add(column.type().isTime() ? "CAST(" + name + " AS string)" : name);
    }
    String query =
        tables
            .template("rollup/read-result")
            .with("columns", selected.toString())
            .with("days", condition)
            .render();
    boolean turnedOff = session.isOn(CACHING) && session.trySet(caching(false)).isEmpty();
    try {
      session.stream(query, asSeconds ? new BoundSpeller(sink, window.size()) : sink);
    } finally {
      if (turnedOff) {
        session.trySet(caching(true));
      }
    }
  }

  private static String caching(boolean on) {
    return Template.named("hive/set").with("setting", CACHING + "=" + on).render();
  }

  /** Turns a start in seconds into both bounds. Most rows have the same start as the one before. */
  private static final class BoundSpeller implements ResultSink {
    private final ResultSink sink;
    private final long size;
    private long seconds = Long.MIN_VALUE;
    private String start = "";
    private String end = "";

    BoundSpeller(ResultSink sink, long size) {
      this.sink = sink;
      this.size = size;
    }

    @Override
    public void row(List<@Nullable Object> values) {
      long next = (Long) requireNonNull(values.get(0));
      if (next != seconds) {
        seconds = next;
        start = HiveTime.spell(Instant.ofEpochSecond(next));
        end = HiveTime.spell(Instant.ofEpochSecond(next + size));
      }
      List<@Nullable Object> row = new ArrayList<>(values.size() + 1);
      row.add(start);
      row.add(end);
      for (int at = 1; at < values.size(); at++) {
        row.add(values.get(at));
      }
      sink.row(row);
    }
  }
}
