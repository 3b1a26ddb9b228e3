package restate.table.hive.load;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.datafile.staging.PeriodWriter;
import restate.datafile.staging.StagingFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.Reject;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.table.Attempt;
import restate.table.RejectRows;
import restate.table.Replacement;
import restate.table.hive.client.TableDescription;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.TableFolder;
import restate.table.hive.sql.RejectsSql;

/** One attempt's change to {@code <table>_rejects}, which holds the current versions' rejects. */
final class RejectsTable {

  private final HiveTable hiveTable;
  private final Map<String, Long> staged = new TreeMap<>();

  private final List<String> statements = new ArrayList<>();
  private final RejectsSql sql;
  private final Replacement.Rejects store;
  private final Attempt attempt;
  private @Nullable StagingArea area;
  private boolean toCreate;

  RejectsTable(HiveTable hiveTable, Attempt attempt, Replacement.Rejects store) {
    this.hiveTable = hiveTable;
    this.sql = new RejectsSql(hiveTable.settings().name());
    this.attempt = attempt;
    this.store = store;
  }

  /** Stages the rejects and works out the statements. It changes no table. */
  void stage(List<Version> versions) {
    List<Version> withRejects =
        versions.stream().filter(version -> version.rejected() > 0).toList();
    Optional<TableDescription> table =
        sql.isNameTooLong() ? Optional.empty() : hiveTable.describe(sql.name());
    if (sql.isNameTooLong() || (table.isPresent() && !sql.isOurs(table.get()))) {
      RejectRows.warnUnusable(hiveTable.report(), sql.table(), versions);
      return;
    }
    if (table.isPresent()) {
      statements.add(sql.drop(Lists.transform(versions, one -> one.processTime().digits())));
    } else {
      toCreate = RejectRows.isWanted(hiveTable.settings(), versions);
    }
    if (!withRejects.isEmpty()) {
      RowShape shape =
          new RowShape(RejectRows.COLUMNS, "", Grain.DAY, StorageLimits.of(StorageFormat.ORC));
      StagingArea staging = StagingArea.of(hiveTable, attempt, "rejects", shape, Optional.empty());
      area = staging;
      withRejects.forEach(version -> stage(version, staging.files()));
      for (StagingFiles.Range files : staging.files().inserts()) {
        statements.add(sql.insert(staging.table(), files.first(), files.last()));
      }
    }
  }

  void attach() {
    if (area != null) {
      area.attach();
    }
    if (toCreate) {
      hiveTable.execute(sql.create(hiveTable.traits().wantsExternal()));
      new TableFolder(hiveTable).separate(sql.name());
    }
  }

  List<String> statements() {
    return statements;
  }

  void checkCounts() {
    if (!staged.isEmpty() && !sql.count(hiveTable.session(), staged.keySet()).equals(staged)) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "Hive's count of "
              + sql.name()
              + " differs from the rejects that were sent.\nRun the command again.");
    }
  }

  private void stage(Version version, StagingFiles staging) {
    try (PeriodWriter writer = staging.begin(version.processTime(), 0)) {
      PeriodWriter.Output file = writer.open("19700101");
      Consumer<Reject> write =
          reject -> {
            file.write(RejectRows.valuesOf(reject));
            staged.merge(version.processTime().digits(), 1L, Long::sum);
          };
      hiveTable.unlessDryRun(() -> store.forEach(version, write));
      writer.finish();
    }
  }
}
