package restate.table.hive.core;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import restate.model.Partition;
import restate.table.PeriodReplacement;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.StagingTable;

/**
 * A way to keep each row's process time in a Hive table, with the statements that follow from it.
 */
public sealed interface Layout permits PartitionedLayout, AcidLayout {

  /** The statements that replace a batch of periods. The loads are the ones that insert rows. */
  record Plan(List<String> statements, List<String> loads) {}

  static Layout of(HiveTable table) {
    return switch (table.schema().layout()) {
      case PARTITIONED -> new PartitionedLayout(table);
      case ACID -> new AcidLayout(table);
    };
  }

  /** Returns the statement that creates the table, and names its owner. */
  String createStatement(String owner);

  /**
   * Plans the replacement, and sets the session up for it. Its statements must give the same table
   * however often they are run.
   *
   * @param inserts gives the route's statements for a table that is partitioned by period
   */
  Plan plan(
      List<PeriodReplacement> replacements, Supplier<List<String>> inserts, StagingTable staging);

  /** Returns the partitions that would keep their old rows if the plan's loads read nothing. */
  Set<Partition> rewrittenInPlace(PeriodReplacement replacement);

  /**
   * Prepares the import of another table's rows, and returns the statements that publish them.
   *
   * @param stale partitions that an interrupted import left behind
   */
  List<String> planImport(
      StagingArea staging, ScratchTable rows, Set<Partition> wanted, Set<Partition> stale);

  /** Returns a statement that loads staged rows, which {@code doctor} asks Hive to compile. */
  String trialLoad(StagingTable staging);
}
