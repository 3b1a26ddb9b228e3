package restate.table.hive.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.PeriodReplacement;
import restate.table.hive.client.HiveSession;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** The process time is a column of a transactional table, and one MERGE replaces a whole batch. */
record AcidLayout(HiveTable table) implements Layout {

  /** A server that does not reveal its settings is assumed to have transactions. */
  static void checkServer(HiveSession session) {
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
  public Plan plan(
      List<PeriodReplacement> replacements, Supplier<List<String>> inserts, StagingArea staging) {
    Set<PeriodHour> touched = PeriodReplacement.touched(replacements);
    long written =
        replacements.stream()
            .flatMap(one -> staging.files().eventKeys(one.period()).stream())
            .distinct()
            .count();
    allowPartitions(touched, written);
    List<String> periods = PeriodReplacement.periods(replacements);
    List<String> merge =
        List.of(merge(staging.table().name(), periods, touched, table.ledger().cutoffs().table()));
    return new Plan(StatementChange.Step.of(merge), merge);
  }

  @Override
  public boolean rewritesInPlace(PeriodReplacement replacement) {
    return true;
  }

  @Override
  public String trialLoad(StagingTable staging) {
    return merge(staging.name(), List.of(), List.of(), null);
  }

  /** Raises the session's limits, if one statement is to write more partitions than they allow. */
  private void allowPartitions(Set<PeriodHour> touched, long written) {
    long most =
        table.shape().keys().columnKeys().isEmpty()
            ? touched.stream().map(PeriodHour::eventKey).distinct().count()
            : written
                + (table.exists()
                    ? table.queries().describe(table.storedSql(), touched).size()
                    : 0);
    if (most > table.traits().partitionsPerInsert()) {
      Template settings = Template.named("acid/many-partitions").with("partitions", "" + most);
      settings.statements().forEach(table::execute);
    }
  }

  /**
   * Returns the MERGE that replaces these periods. The source must have a marker row for each.
   *
   * @param touched the partitions in which the periods have rows, may have rows, or will get rows
   * @param cutoff the retention cut-off, before which rows are left out
   */
  private String merge(
      TableName source,
      Collection<String> periods,
      Collection<PeriodHour> touched,
      @Nullable EventHour cutoff) {
    TableSql sql = table.sql();
    List<String> selected = new ArrayList<>();
    List<String> inserted = new ArrayList<>();
    for (String value : StagingTable.values(sql.shape().columns())) {
      String alias = "v" + selected.size();
      selected.add(value + " AS " + alias);
      inserted.add("staged." + alias);
    }
    String keyValues = sql.keys().values("staged.event_key", inserted);
    inserted.subList(sql.shape().dataColumns().size(), inserted.size()).clear();
    inserted.add(sql.periodColumn(), "staged.period_key");
    return sql.template("acid/merge")
        .with("values", String.join(", ", selected))
        .with("staging", Quoting.name(source))
        .with("periods", Quoting.list(periods))
        .with("floor", Quoting.literal(cutoff == null ? "" : sql.shape().keys().timeOf(cutoff)))
        .with("hours", sql.keys().inHours(touched))
        .with("inserted", String.join(", ", inserted))
        .with("key_values", keyValues)
        .render();
  }
}
