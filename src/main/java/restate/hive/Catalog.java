package restate.hive;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.LayoutName;
import restate.model.Partition;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.table.RowSource;
import restate.table.TableDescription;
import restate.table.TableSql;

/** Asks Hive about tables and their rows. */
public final class Catalog {
  private static final int TABLE_NOT_FOUND = 10_001;
  private static final int DATABASE_NOT_FOUND = 10_072;
  private static final int PARTITION_NOT_FOUND = 10_006;

  private final HiveSession session;

  public Catalog(HiveSession session) {
    this.session = session;
  }

  /** How one period's rows in the table differ from its staged rows. */
  public record RowDifference(String period, long onlyInTable, long onlyInFiles) {}

  /**
   * Those in a partition's folder, and in the folders below it. Each folder of an acid partition
   * has a marker of one byte, which Hive counts too. Half are taken to be those, which is exact
   * while each write leaves one file, and otherwise counts too few.
   */
  public record Files(long count, long bytes) {}

  public Optional<TableDescription> describe(TableName table) {
    String sql = Template.named("hive/describe-table").with("table", Quoting.name(table)).render();
    return rowsUnless(sql, Set.of(TABLE_NOT_FOUND, DATABASE_NOT_FOUND))
        .map(TableDescription::parse);
  }

  public boolean hasDatabase(TableName table) {
    String sql =
        Template.named("hive/describe-database")
            .with("database", Quoting.name(table.database()))
            .render();
    return table.database().equals("default")
        || rowsUnless(sql, Set.of(DATABASE_NOT_FOUND)).isPresent();
  }

  public static String dropStatement(TableName table) {
    return Template.named("hive/drop-table").with("table", Quoting.name(table)).render();
  }

  /** The statements that drop the tables of a database whose names start so. */
  public List<String> dropStatements(String database, String prefix) {
    return session
        .rows(Template.named("hive/list-tables").with("database", Quoting.name(database)).render())
        .stream()
        .map(row -> row.get(0))
        .filter(name -> name.startsWith(prefix))
        .map(name -> dropStatement(new TableName(database, name)))
        .toList();
  }

  /** As the server sees them. None if the partition is gone. */
  public Files files(TableSql table, Partition partition) {
    Map<String, String> facts =
        facts(
            rowsUnless(
                    Template.named("table/inspect-partition")
                        .with("database", Quoting.name(table.name().database()))
                        .with("name", Quoting.name(table.name().table()))
                        .with("partition", table.spec(partition))
                        .render(),
                    Set.of(PARTITION_NOT_FOUND))
                .orElse(List.of()));
    ToLongFunction<String> number =
        key -> Optional.ofNullable(facts.get(key)).map(Longs::tryParse).orElse(0L);
    long all = number.applyAsLong("totalNumberFiles");
    boolean marked = table.layout() == LayoutName.ACID && number.applyAsLong("minFileSize") == 1;
    return new Files(marked ? (all + 1) / 2 : all, number.applyAsLong("totalFileSize"));
  }

  public Set<Partition> withSeveralFiles(TableSql table, Collection<String> periods) {
    return counts(
            table.template("table/count-files").with("periods", table.chosen(periods)).render())
        .keySet();
  }

  /** Rows per partition, of every period or those in a range. */
  public SortedMap<Partition, Long> countAll(TableSql table, Optional<PeriodRange> range) {
    return counts(table.countAll(range));
  }

  /** From the lines of SHOW TABLE EXTENDED. */
  public static Map<String, String> facts(List<List<String>> rows) {
    Map<String, String> facts = new HashMap<>();
    for (List<String> row : rows) {
      List<String> pair = Splitter.on(':').limit(2).trimResults().splitToList(row.get(0));
      facts.put(pair.get(0), pair.get(pair.size() - 1));
    }
    return facts;
  }

  /** Those of one period, or all. An acid table can list only all. */
  public SortedSet<Partition> partitions(TableSql table, Optional<ProcessTime> period) {
    SortedSet<Partition> partitions = new TreeSet<>();
    partitions(
            table.name(),
            period
                .map(one -> " PARTITION (" + TableSql.anyOf(List.of(one.digits())) + ")")
                .orElse(""))
        .forEach(
            found ->
                partitions.add(table.layout() == LayoutName.ACID ? found.ofEveryPeriod() : found));
    return partitions;
  }

  public List<Partition> partitions(TableName table, String spec) {
    String listing =
        Template.named("hive/list-partitions")
            .with("table", Quoting.name(table))
            .with("spec", spec)
            .render();
    return rowsUnless(listing, Set.of(PARTITION_NOT_FOUND)).orElse(List.of()).stream()
        .map(row -> Partition.parse(row.get(0)))
        .toList();
  }

  /** Rows per partition, for the partitions that have any. */
  public SortedMap<Partition, Long> count(TableSql table, Collection<String> periods) {
    SortedMap<Partition, Long> counts = new TreeMap<>();
    for (List<String> row : session.rows(table.count(periods))) {
      // Each number has a 1 in front, which keeps its zeros.
      String period = row.get(1).replaceFirst("^1", "");
      if (row.get(0).isEmpty() || !periods.stream().allMatch(p -> p.matches("[0-9]{1,12}"))) {
        // A table that was filled by hand may have keys of any shape.
        return counts(table.countByText(periods));
      }
      List<String> values = new ArrayList<>(List.of(row.get(0).substring(1, 5)));
      Splitter.fixedLength(2).split(row.get(0).substring(5)).forEach(values::add);
      values.add(period);
      counts.put(new Partition(values), Long.parseLong(row.get(2)));
    }
    return counts;
  }

  private SortedMap<Partition, Long> counts(String query) {
    SortedMap<Partition, Long> counts = new TreeMap<>();
    for (List<String> row : session.rows(query)) {
      int last = row.size() - 1;
      counts.put(new Partition(row.subList(0, last)), Long.parseLong(row.get(last)));
    }
    return counts;
  }

  /** For each period, the greatest event time in each of its partitions, as text. */
  public Map<String, List<String>> newestEvents(TableSql table, Collection<String> periods) {
    return session.rows(table.newestEvents(periods)).stream()
        .collect(
            Collectors.groupingBy(
                row -> row.get(0), Collectors.mapping(row -> row.get(1), Collectors.toList())));
  }

  /** Staged rows before the floor are left out. */
  public List<RowDifference> compare(
      TableSql table, RowSource staged, List<String> periods, Optional<EventHour> floor) {
    return session.rows(table.compareRows(staged, periods, floor)).stream()
        .map(r -> new RowDifference(r.get(0), Long.parseLong(r.get(1)), Long.parseLong(r.get(2))))
        .filter(difference -> difference.onlyInTable() + difference.onlyInFiles() > 0)
        .toList();
  }

  private Optional<List<List<String>>> rowsUnless(String sql, Set<Integer> absent) {
    try {
      return Optional.of(session.rows(sql));
    } catch (Failure e) {
      if (HiveSession.answer(e).filter(a -> absent.contains(a.getErrorCode())).isPresent()) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
