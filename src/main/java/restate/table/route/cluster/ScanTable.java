package restate.table.route.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.hive.HiveSession;
import restate.hive.Quoting;
import restate.hive.Template;
import restate.model.HiveTime;
import restate.model.ProcessTime;
import restate.model.RowShape;
import restate.model.TableName;
import restate.storage.Location;
import restate.table.RowSource;
import restate.table.StagingTable;
import restate.table.TableSql;

/**
 * The temporary table in which Hive stages rows on the {@code cluster} route. It has a row for each
 * line of each file, and those with an event key are rows of the table.
 */
final class ScanTable {
  private final StagingTable staged;
  private final RowShape shape;
  private final Supplier<HiveSession> session;
  private final TableName name;
  private final List<String> sent = new ArrayList<>();
  private final Set<Integer> disregarded = new TreeSet<>(Set.of(-1));
  private boolean created;

  /**
   * The counts of one file's lines that are in one event hour, or in none.
   *
   * @param bytes the size of the standard lines
   * @param time the greatest event time that is not after the period's end, or else the greatest of
   *     all; empty if the lines have none
   */
  record Count(int file, long lines, long odd, long bytes, long longest, String time) {}

  /** A line that is not a standard line. The end is empty for the last line of a file. */
  record OddLine(int file, long number, long start, OptionalLong end) {}

  /** The staging table holds the rows that the client has read. */
  ScanTable(StagingTable staged, RowShape shape, Supplier<HiveSession> session) {
    this.staged = staged;
    this.shape = shape;
    this.session = session;
    this.name = staged.sibling("scan");
  }

  void ensure() {
    if (!created) {
      send(template("cluster/create-scan").with("columns", staged.columnList()).render());
      created = true;
    }
  }

  /** Has Hive read these files, keyed by number. Their addresses are written to the folder. */
  void scan(ProcessTime period, LineShape lines, Location folder, Map<Integer, Location> files) {
    long bytes = 0;
    for (Map.Entry<Integer, Location> file : files.entrySet()) {
      byte[] link = (file.getValue().uri() + "\n").getBytes(UTF_8);
      folder.child(String.format(Locale.ROOT, "%09d", file.getKey())).create(link);
      bytes += link.length;
    }
    ensure();
    StagingTable links = new StagingTable(staged.sibling("lines"), List.of(), folder);
    String create =
        template("cluster/create-lines")
            .with(
                "groups",
                IntStream.range(0, lines.groups().size())
                    .mapToObj(i -> LineShape.group(i) + " " + lines.groups().get(i))
                    .collect(joining(", ")))
            .with("regex", Quoting.literal(lines.regex()))
            .with("location", Quoting.literal(folder.uri()))
            .render();
    sent.add(create);
    links.attach(session.get(), create, files.size(), bytes);
    try {
      send(
          template("cluster/scan")
              .with("values", String.join(",\n  ", lines.values()))
              .with("event_key", lines.eventKey())
              .with("period", Quoting.literal(period.digits()))
              .with("header_bytes", "" + lines.headerBytes())
              .render());
    } finally {
      links.dropQuietly(session.get());
    }
  }

  /** Counts the lines of the files from this number on. */
  List<Count> count(int firstFile, Instant end, long limit) {
    return rows(template("cluster/count-scan")
            .with("time", "CAST(c" + shape.indexOf(shape.eventTime()) + " AS timestamp)")
            .with("end", Quoting.literal(HiveTime.spell(end)))
            .with("first_file", "" + firstFile)
            .with("limit", "" + Math.min(limit, Integer.MAX_VALUE)))
        .map(
            row ->
                new Count(
                    Integer.parseInt(row.get(0)),
                    Long.parseLong(row.get(1)),
                    Long.parseLong(row.get(2)),
                    Long.parseLong(row.get(3)),
                    Long.parseLong(row.get(4)),
                    row.get(5)))
        .toList();
  }

  List<OddLine> oddLines(Set<Integer> files) {
    if (files.isEmpty()) {
      return List.of();
    }
    return rows(template("cluster/odd-lines").with("files", list(files)))
        .map(
            row ->
                new OddLine(
                    Integer.parseInt(row.get(0)),
                    Long.parseLong(row.get(1)),
                    Long.parseLong(row.get(2)),
                    row.get(3).isEmpty()
                        ? OptionalLong.empty()
                        : OptionalLong.of(Long.parseLong(row.get(3)))))
        .toList();
  }

  /** Keeps a file's rows out of the table, because the client reads it whole after all. */
  void disregard(int file) {
    disregarded.add(file);
  }

  /** Returns the statement that adds the rows which the client has staged. */
  String takeStaged() {
    return template("cluster/scan-staged")
        .with("staging", Quoting.name(staged.name()))
        .with(
            "values",
            IntStream.range(0, shape.columns().size())
                .mapToObj(i -> "c" + i)
                .collect(joining(", ")))
        .render();
  }

  /** Returns the INSERT for these ranges of partitions. */
  String insertInto(TableSql table, String ranges) {
    return table.insert(
        Quoting.name(name),
        staged.values(),
        Template.named("cluster/scan-rows")
            .with("files", list(disregarded))
            .with("ranges", ranges)
            .render());
  }

  RowSource source() {
    return new RowSource(
        name,
        staged.values(),
        Template.named("cluster/scan-rows")
            .with("files", list(disregarded))
            .with("ranges", "true")
            .render());
  }

  /** Returns the statements sent so far, for a dry run to print. */
  List<String> sent() {
    return List.copyOf(sent);
  }

  void drop() {
    if (created) {
      new StagingTable(name, List.of(), staged.folder()).dropQuietly(session.get());
    }
  }

  private void send(String statement) {
    sent.add(statement);
    session.get().execute(statement);
  }

  private Stream<List<String>> rows(Template query) {
    sent.add(query.render());
    return session.get().rows(query.render()).stream();
  }

  private Template template(String template) {
    return Template.named(template)
        .with("scan", Quoting.name(name))
        .with("lines", Quoting.name(staged.sibling("lines")));
  }

  private static String list(Set<Integer> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining(", "));
  }
}
