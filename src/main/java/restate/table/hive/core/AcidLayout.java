package restate.table.hive.core;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import restate.datafile.staging.StagingFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.StorageFormat;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.PeriodReplacement;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.ServerTraits;
import restate.table.hive.sql.RowSource;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** The process time is a column of a transactional table, and one MERGE replaces a whole batch. */
record AcidLayout() implements Layout {

  @Override
  public String createStatement(
      TableSql table, StorageFormat format, boolean external, String owner) {
    return table.create(
        List.of(PartitionKeys.PROCESS_TIME + " string"),
        format,
        false,
        "'transactional' = 'true'",
        owner);
  }

  @Override
  public void checkFormat(StorageFormat format) {
    if (format != StorageFormat.ORC) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive can delete rows from ORC tables only, so layout: acid needs stored-as: orc.");
    }
  }

  /** A server that does not reveal its settings is assumed to have transactions. */
  @Override
  public void checkServer(HiveSession session) {
    if (!session.setting("hive.support.concurrency").map("true"::equalsIgnoreCase).orElse(true)
        || session
            .setting("hive.txn.manager")
            .filter(name -> name.endsWith(".DummyTxnManager"))
            .isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          """
          layout: acid needs transactions, and this server has them off. It needs:
            hive.support.concurrency=true
            hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager
          and for compaction, hive.compactor.initiator.on=true, hive.compactor.cleaner.on=true and \
          hive.compactor.worker.threads=1 or more.
          Have those set on the server, or use layout: partitioned.\
          """);
    }
  }

  @Override
  public Optional<String> whyNotDirect() {
    return Optional.of("its layout is acid");
  }

  @Override
  public boolean ordersStatements(HiveSession session) {
    return session.takesLocks() && session.isOn("hive.txn.xlock.mergeinsert");
  }

  @Override
  public void completeStaging(StagingFiles staging, List<String> periods) {
    staging.mark(periods);
  }

  @Override
  public List<String> sessionSettings(Collection<Partition> partitions, ServerTraits server) {
    long hours = partitions.stream().map(Partition::eventKey).distinct().count();
    return hours > server.partitionsPerInsert()
        ? Template.named("acid/many-partitions").with("partitions", "" + hours).statements()
        : List.of();
  }

  @Override
  public Plan plan(
      List<PeriodReplacement> replacements,
      Supplier<List<String>> inserts,
      HiveTable table,
      StagingTable staging) {
    List<String> merge =
        List.of(
            merge(
                table.sql(),
                staging.rows(),
                PeriodReplacement.periods(replacements),
                PeriodReplacement.touched(replacements),
                Optional.ofNullable(table.ledger().cutoffs().table())));
    return new Plan(merge, merge);
  }

  @Override
  public Set<Partition> rewrittenInPlace(PeriodReplacement replacement) {
    return Sets.intersection(replacement.existing(), replacement.after().keySet());
  }

  @Override
  public List<String> planImport(
      HiveTable table,
      StagingArea staging,
      ScratchTable rows,
      Set<Partition> wanted,
      Set<Partition> stale) {
    Set<Partition> touched = Sets.union(wanted, stale);
    List<String> periods = touched.stream().map(Partition::period).distinct().sorted().toList();
    completeStaging(staging.files(), periods);
    staging.attach();
    table.execute(rows.take(staging.table()));
    sessionSettings(touched, table.traits()).forEach(table::execute);
    return List.of(merge(table.sql(), rows.rows(), periods, touched, Optional.empty()));
  }

  @Override
  public String trialLoad(TableSql table, StagingTable staging) {
    return merge(table, staging.rows(), List.of(), List.of(), Optional.empty());
  }

  /**
   * Returns the MERGE that replaces these periods. The source must have a marker row for each.
   *
   * @param touched the partitions in which the periods have rows, may have rows, or will get rows
   * @param cutoff the retention cut-off, before which rows are left out
   */
  private static String merge(
      TableSql table,
      RowSource source,
      Collection<String> periods,
      Collection<Partition> touched,
      Optional<EventHour> cutoff) {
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
        .with("floor", Quoting.literal(cutoff.map(EventHour::digits).orElse("")))
        .with("hours", table.inHours(touched))
        .with("inserted", String.join(", ", inserted))
        .with("key_values", table.keyValues("staged.event_key"))
        .render();
  }
}
