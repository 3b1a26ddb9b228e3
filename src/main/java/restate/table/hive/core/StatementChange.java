package restate.table.hive.core;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.LedgerPosition;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.table.TableChange;
import restate.table.hive.client.SessionOverrides;

/**
 * A change that consists of statements. None is assumed to be atomic: one that is cut short may
 * have done any part of its work. The session is registered meanwhile, so that a later attempt can
 * end it.
 */
public class StatementChange implements TableChange {
  private final HiveTable table;
  private final List<Step> plan;
  private final Map<String, Long> written = new HashMap<>();

  /**
   * A statement, or something else that must happen between two.
   *
   * @param text the statement, or else what a dry run lists for the action
   */
  public record Step(String text, @Nullable Runnable action) {
    public static List<Step> of(List<String> statements) {
      return statements.stream().map(statement -> new Step(statement, null)).toList();
    }

    /** Returns the steps that add these partitions, unless they exist. */
    public static List<Step> adding(HiveTable table, Set<Partition> partitions) {
      Set<Partition> ofNulls =
          Sets.filter(partitions, one -> one.values().contains(PartitionKey.NULL));
      List<Step> steps = new ArrayList<>(of(table.sql().add(Sets.difference(partitions, ofNulls))));
      for (String statement : table.sql().add(ofNulls)) {
        steps.add(new Step(statement, () -> addDefaultPartitions(table, statement)));
      }
      return steps;
    }

    /** ADD PARTITION refuses the default partition's name, and takes it for no number or date. */
    private static void addDefaultPartitions(HiveTable table, String statement) {
      Map<String, String> settings =
          Map.of(
              "hive.exec.default.partition.name", "__restate_no_default__",
              "hive.typecheck.on.insert", "false");
      SessionOverrides.during(table.session(), settings, () -> table.send(statement));
    }
  }

  public StatementChange(HiveTable table, List<String> statements) {
    this(Step.of(statements), table);
  }

  private StatementChange(List<Step> plan, HiveTable table) {
    this.table = table;
    this.plan = plan;
  }

  public static StatementChange of(HiveTable table, List<Step> steps) {
    return new StatementChange(steps, table);
  }

  @Override
  public final void publish(Optional<LedgerPosition> position, Steps steps) {
    SessionFence fence = new SessionFence(table);
    String id = table.access().platform().randomId();
    table.unlessDryRun(() -> fence.register(id));
    try {
      position.ifPresent(table::setPosition);
      for (int sent = 0; sent < plan.size(); sent++) {
        steps.next(sent, plan.size());
        table.access().lockCheck().run();
        table.unlessDryRun(() -> fence.noteStatement(id));
        take(plan.get(sent));
      }
    } catch (Failure e) {
      if (e.code() == ErrorCode.HIVE_FAILED) {
        table.unlessDryRun(() -> fence.unregister(id));
      }
      throw e;
    }
    table.unlessDryRun(() -> fence.unregister(id));
  }

  /** Returns how many rows Hive says that these of the statements wrote. */
  public final long rowsWrittenBy(List<String> some) {
    return some.stream().mapToLong(statement -> written.getOrDefault(statement, 0L)).sum();
  }

  private void take(Step step) {
    if (step.action() == null) {
      written.put(step.text(), table.send(step.text()));
    } else {
      table.announce(step.text());
      table.unlessDryRun(step.action());
    }
  }
}
