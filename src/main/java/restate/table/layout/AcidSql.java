package restate.table.layout;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import restate.hive.HiveSession;
import restate.hive.Quoting;
import restate.hive.Template;
import restate.model.EventHour;
import restate.model.Partition;
import restate.table.RowSource;
import restate.table.TableSql;

/** The statements that only a table of the acid layout has. */
public record AcidSql(TableSql table) {
  /**
   * Replaces these periods in one transaction. The source must have a marker for each.
   *
   * @param touched where they have rows, may have rows, or are to get rows
   * @param floor rows before it are left out
   */
  public String merge(
      RowSource source,
      Collection<String> periods,
      Collection<Partition> touched,
      Optional<EventHour> floor) {
    List<String> inserted =
        new ArrayList<>(
            IntStream.range(0, source.values().size()).mapToObj(i -> "staged.v" + i).toList());
    inserted.add(table.periodColumn(), "staged.period_key");
    return table
        .template("acid/merge")
        .with("values", TableSql.aliased(source.values()))
        .with("staging", Quoting.name(source.name()))
        .with("chosen", source.condition())
        .with("periods", Quoting.list(periods))
        .with("floor", Quoting.literal(floor.map(EventHour::digits).orElse("")))
        .with("hours", table.inHours(touched))
        .with("inserted", String.join(", ", inserted))
        .with("key_values", table.keyValues("staged.event_key"))
        .render();
  }

  /** What lets one statement write so many partitions. */
  public static List<String> roomFor(int partitions) {
    return Template.named("acid/many-partitions").with("partitions", "" + partitions).statements();
  }

  public String compact(Partition partition) {
    return table.template("acid/compact").with("partition", table.spec(partition)).render();
  }

  /** The state of each partition's latest compaction, as Hive words it. */
  public Map<Partition, String> compactions(HiveSession session) {
    Map<Partition, String> states = new TreeMap<>();
    session.rows(Template.named("acid/list-compactions").render()).stream()
        .filter(
            row ->
                row.get(1).equals(table.name().database())
                    && row.get(2).equals(table.name().table())
                    && row.get(0).matches("[0-9]+"))
        .sorted(Comparator.comparingLong(row -> Long.parseLong(row.get(0))))
        .forEach(row -> states.put(Partition.parse(row.get(3)).ofEveryPeriod(), row.get(5)));
    return states;
  }
}
