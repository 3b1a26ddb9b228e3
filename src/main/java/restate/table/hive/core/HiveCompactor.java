package restate.table.hive.core;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Pause;
import restate.error.Wording;
import restate.model.Partition;
import restate.model.TableName;
import restate.sql.Template;
import restate.table.CompactionResult.State;
import restate.table.hive.sql.TableSql;

/** Asks Hive's own workers to compact partitions of an acid table, and follows their progress. */
public record HiveCompactor(HiveTable table) {
  private static final Logger LOG = LoggerFactory.getLogger(HiveCompactor.class);
  private static final Duration POLL = Duration.ofSeconds(1);

  /** Returns the state of each partition's latest compaction, while Hive remembers it. */
  public Map<Partition, State> states() {
    TableName name = table.settings().name();
    Map<Partition, State> states = new TreeMap<>();
    table.session().rows(Template.named("acid/list-compactions").render()).stream()
        .filter(row -> row.get(1).equals(name.database()) && row.get(2).equals(name.table()))
        .filter(row -> row.get(0).matches("[0-9]+"))
        .sorted(Comparator.comparingLong(row -> Long.parseLong(row.get(0))))
        .forEach(
            row ->
                states.compute(Partition.parse(row.get(3)), (key, earlier) -> parse(row.get(5))));
    return states;
  }

  public void request(Partition partition) {
    TableSql sql = table.sql();
    table.execute(
        sql.template("acid/compact").with("partition", sql.keys().spec(partition)).render());
  }

  /** Requests these compactions. Returns those that must wait for an earlier one to end. */
  public Set<Partition> requestUnlessBusy(Collection<Partition> partitions) {
    Map<Partition, State> states = partitions.isEmpty() ? Map.of() : states();
    Set<Partition> putOff = new TreeSet<>();
    for (Partition partition : partitions) {
      if (states.get(partition) == State.REQUESTED) {
        putOff.add(partition);
      } else {
        request(partition);
      }
    }
    return putOff;
  }

  /**
   * Waits for the compactions, and requests those that were put off as soon as it can.
   *
   * @return each partition's outcome, if Hive still knows it; {@link State#REQUESTED} if the time
   *     ran out first
   */
  public Map<Partition, State> await(
      Collection<Partition> partitions, Set<Partition> putOff, Duration timeout) {
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
    Map<Partition, State> outcomes = new TreeMap<>();
    Set<Partition> left = new TreeSet<>(partitions);
    Set<Partition> waiting = putOff;
    int told = Integer.MAX_VALUE;
    while (true) {
      waiting = requestUnlessBusy(waiting);
      Map<Partition, State> states = states();
      waiting.forEach(partition -> states.put(partition, State.REQUESTED));
      left.forEach(partition -> outcomes.compute(partition, (key, old) -> states.get(key)));
      left.removeIf(partition -> states.get(partition) != State.REQUESTED);
      if (left.isEmpty() || System.nanoTime() - deadline >= 0) {
        return outcomes;
      }
      if (left.size() <= told / 2) {
        told = left.size();
        LOG.info("Waiting for Hive to compact and clean {}.", Wording.count(told, "partition"));
      }
      Pause.sleep(POLL);
    }
  }

  private static @Nullable State parse(String state) {
    return switch (state) {
      case "initiated", "working", "ready for cleaning" -> State.REQUESTED;
      case "failed", "aborted", "did not initiate", "attempted" -> State.FAILED;
      case "refused" -> State.DECLINED;
      case "succeeded" -> State.DONE;
      default -> null;
    };
  }
}
