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

/** Streams the rows of a rollup's result table out of Hive, with times and dates as text. */
record ResultReader(RollupTables tables, Window window) {
  private static final int BOUNDS = 2;

  /** Reads the rows that meet a condition. The first two columns must be the window's bounds. */
  void read(List<Column> columns, String condition, ResultSink sink) {
    // Spelling the bounds would take half of the server's time. The start in seconds says the same,
    // except that it depends on the zone, and that sessions have fractions and no fixed length.
    boolean asSeconds =
        !window.session()
            && tables.sql().setting("hive.local.time.zone").equals(Optional.of("UTC"));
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
    tables.sql().stream(query, asSeconds ? new BoundSpeller(sink, window.size()) : sink);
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
