package restate.table.hive.core;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import restate.datafile.staging.StagingFiles;
import restate.model.LayoutName;
import restate.model.Partition;
import restate.model.StorageFormat;
import restate.table.PeriodReplacement;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.ServerTraits;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/**
 * A way to keep each row's process time in a Hive table, with everything that follows from it. No
 * method has a default, so a new layout does not compile until it implements them all.
 */
public sealed interface Layout permits PartitionedLayout, AcidLayout {

  /** The statements that replace a batch of periods. The loads are the ones that insert rows. */
  record Plan(List<String> statements, List<String> loads) {}

  static Layout named(LayoutName name) {
    return switch (name) {
      case PARTITIONED -> new PartitionedLayout();
      case ACID -> new AcidLayout();
    };
  }

  /** Returns the statement that creates the table, and names its owner. */
  String createStatement(TableSql table, StorageFormat format, boolean external, String owner);

  /** Fails if a new table of this layout cannot be stored in this format. */
  void checkFormat(StorageFormat format);

  /** Fails if the server lacks something that this layout needs. */
  void checkServer(HiveSession session);

  /** Returns the reason why the direct route cannot load this layout, if there is one. */
  Optional<String> whyNotDirect();

  /** Returns whether Hive makes this session's changes wait for those of another. */
  boolean ordersStatements(HiveSession session);

  /** Adds to staging whatever the plan needs there besides these periods' rows. */
  void completeStaging(StagingFiles staging, List<String> periods);

  /** Returns the SET statements that the plan needs to write these partitions. */
  List<String> sessionSettings(Collection<Partition> partitions, ServerTraits server);

  /**
   * Plans the replacement. Its statements must give the same table however often they are run.
   *
   * @param inserts gives the route's statements for a table that is partitioned by period
   */
  Plan plan(
      List<PeriodReplacement> replacements,
      Supplier<List<String>> inserts,
      HiveTable table,
      StagingTable staging);

  /** Returns the partitions that would keep their old rows if the plan's loads read nothing. */
  Set<Partition> rewrittenInPlace(PeriodReplacement replacement);

  /**
   * Prepares the import of another table's rows, and returns the statements that publish them.
   *
   * @param stale partitions that an interrupted import left behind
   */
  List<String> planImport(
      HiveTable table,
      StagingArea staging,
      ScratchTable rows,
      Set<Partition> wanted,
      Set<Partition> stale);

  /** Returns a statement that loads staged rows, which {@code doctor} asks Hive to compile. */
  String trialLoad(TableSql table, StagingTable staging);
}
