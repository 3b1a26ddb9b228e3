package restate.table.layout;

import com.google.common.collect.MoreCollectors;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.commit.Run;
import restate.hive.HiveSession;
import restate.hive.ServerTraits;
import restate.hive.TableDescription;
import restate.ledger.RetentionCutoffs;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.StorageFormat;
import restate.stage.StagingFiles;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.ScratchTable;
import restate.table.StagingArea;
import restate.table.StagingTable;
import restate.table.TableSql;
import restate.table.route.LoadRoute;

/**
 * A way to keep each row's process time in a Hive table, with everything that follows from it. No
 * method has a default, so a new layout does not compile until it implements them all.
 */
public sealed interface Layout permits PartitionedLayout, AcidLayout {
  /** How a table's small files are merged. */
  enum Compaction {
    /** restate overwrites each partition with its own rows. */
    REWRITE,
    /** Hive's compactor merges them on request. */
    BY_HIVE
  }

  /** The statements that replace a batch of periods. The loads are the ones that insert rows. */
  record Plan(List<String> statements, List<String> loads) {}

  static Layout named(LayoutName name) {
    return switch (name) {
      case PARTITIONED -> new PartitionedLayout();
      case ACID -> new AcidLayout();
    };
  }

  static Layout of(TableDescription table) {
    return Stream.of(LayoutName.values())
        .map(Layout::named)
        .filter(layout -> layout.isLayoutOf(table))
        .collect(MoreCollectors.onlyElement());
  }

  /** Returns the table's grain; empty unless its partition keys are those of its layout. */
  static Optional<Grain> grainOf(TableDescription table) {
    return Stream.of(Grain.values())
        .filter(grain -> of(table).partitionKeys(grain).equals(List.copyOf(table.keys().keySet())))
        .filter(
            grain ->
                table.columns().getOrDefault(PartitionKeys.PROCESS_TIME, "string").equals("string"))
        .filter(grain -> table.keys().values().stream().allMatch("string"::equals))
        .findFirst();
  }

  /** Returns the name that the configuration and the ledger use. */
  LayoutName name();

  /** Recognises an existing table. Exactly one layout must claim each table. */
  boolean isLayoutOf(TableDescription table);

  List<String> partitionKeys(Grain grain);

  /** Returns whether a period's rows are in partitions of their own, which Hive can list. */
  boolean isPartitionedByPeriod();

  /** Returns the statement that creates the table, and names its owner. */
  String createStatement(TableSql table, StorageFormat format, boolean external, String owner);

  /** Fails if a new table of this layout cannot be stored in this format. */
  void checkFormat(StorageFormat format);

  /** Fails if the server lacks something that this layout needs. */
  void checkServer(HiveSession session);

  /** Returns the reason why a period cannot be replaced in this existing table, if there is one. */
  Optional<String> whyNotWritable(TableDescription table);

  /** Returns the reason why the direct route cannot load this layout, if there is one. */
  Optional<String> whyNotDirect();

  /** Returns whether Hive makes this session's changes wait for those of another. */
  boolean ordersStatements(HiveSession session);

  /** Adds to staging whatever the plan needs there besides these periods' rows. */
  void completeStaging(StagingFiles staging, List<String> periods);

  /** Returns the SET statements that the plan needs to write these partitions. */
  List<String> sessionSettings(Collection<Partition> partitions, ServerTraits server);

  /** Plans the replacement. Its statements must give the same table however often they are run. */
  Plan plan(
      List<PeriodReplacement> replacements,
      LoadRoute route,
      HiveTable table,
      StagingTable staging,
      RetentionCutoffs cutoffs);

  /** Returns the partitions that would keep their old rows if the plan's loads read nothing. */
  Set<Partition> rewrittenInPlace(PeriodReplacement replacement);

  /**
   * Prepares the import of another table's rows, and returns the statements that publish them.
   *
   * @param stale partitions that an interrupted import left behind
   */
  List<String> planImport(
      Run run,
      HiveTable table,
      StagingArea staging,
      ScratchTable rows,
      Set<Partition> wanted,
      Set<Partition> stale);

  /** Returns a statement that loads staged rows, which {@code doctor} asks Hive to compile. */
  String trialLoad(TableSql table, StagingTable staging);

  Compaction compaction();

  /** Returns how many of the files that Hive counts in a partition hold rows. */
  long dataFiles(long files, long smallestBytes);
}
