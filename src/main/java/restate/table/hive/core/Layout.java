package restate.table.hive.core;

import java.util.List;
import java.util.function.Supplier;
import restate.table.PeriodReplacement;
import restate.table.hive.sql.StagingTable;

/**
 * The statements with which Hive itself writes a table, which follow from where its process time is
 * kept.
 */
public sealed interface Layout permits PartitionedLayout, AcidLayout {

  /** The statements that replace a batch of periods. The loads are the ones that insert rows. */
  record Plan(List<StatementChange.Step> steps, List<String> loads) {}

  static Layout of(HiveTable table) {
    return switch (table.schema().layout()) {
      case PARTITIONED -> new PartitionedLayout(table);
      case ACID -> new AcidLayout(table);
      default -> throw new IllegalStateException("Hive writes no file of this layout");
    };
  }

  /**
   * Plans the replacement, and sets the session up for it. Its statements must give the same table
   * however often they are run.
   *
   * @param inserts gives the route's statements for a table that is partitioned by period
   */
  Plan plan(
      List<PeriodReplacement> replacements, Supplier<List<String>> inserts, StagingArea staging);

  /** Returns true if the period would keep old rows if the plan's loads read nothing. */
  boolean rewritesInPlace(PeriodReplacement replacement);

  /** Returns a statement that loads staged rows, which {@code doctor} asks Hive to compile. */
  String trialLoad(StagingTable staging);
}
