package restate.table.iceberg.load;

import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import restate.datafile.DataFileWriter;
import restate.datafile.FileSchema;
import restate.datafile.iceberg.IcebergFileForm;
import restate.error.Wording;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.model.TableName;
import restate.storage.Location;
import restate.table.Attempt;
import restate.table.RejectRows;
import restate.table.Replacement;
import restate.table.iceberg.commit.AttemptFence;
import restate.table.iceberg.commit.Committer;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.FileDescriber;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.OwnFiles;
import restate.table.iceberg.scan.SnapshotReader;
import restate.table.iceberg.schema.IcebergTypes;

/** The second Iceberg table, {@code <table>_rejects}, in which each period is a partition. */
public record IcebergRejects(IcebergTable events) {
  private static final FileSchema COLUMNS =
      new FileSchema(RejectRows.COLUMNS, RejectRows.COLUMNS.size());

  /** The table has no event time, and its process time stands in for one. */
  public static final RowShape SHAPE =
      new RowShape(
          RejectRows.COLUMNS,
          PartitionKeys.PROCESS_TIME,
          Grain.DAY,
          StorageLimits.of(StorageFormat.PARQUET));

  /** Returns the table's name, unless it is absent or is not restate's. */
  public Optional<TableName> existing() {
    return RejectRows.tableOf(events.name())
        .filter(
            name ->
                events
                    .describe(name)
                    .flatMap(found -> found.property(RejectRows.MARK))
                    .isPresent());
  }

  /** Gives these versions their rejects, which a lost run may have been about to commit. */
  public void takeOver(Attempt attempt, List<Version> versions, Replacement.Rejects store) {
    Optional<TableName> name = existing();
    name.ifPresent(new AttemptFence(events.committer())::addEmptySnapshot);
    if (name.isPresent() || versions.stream().anyMatch(one -> one.rejected() > 0)) {
      replace(attempt, versions, store);
    }
  }

  /** Gives the periods of these versions their rejects. */
  void replace(Attempt attempt, List<Version> versions, Replacement.Rejects store) {
    Optional<TableName> name = RejectRows.tableOf(events.name());
    boolean isAbsent =
        name.isPresent()
            && events.describe(name.get()).isEmpty()
            && !events.committer().session().isOfAnotherKind(name.get());
    if (isAbsent && !RejectRows.isWanted(events.settings(), versions)) {
      return;
    }
    if (isAbsent) {
      Schema schema = TypeUtil.assignIncreasingFreshIds(IcebergTypes.schema(COLUMNS.inFileOrder()));
      PartitionSpec spec =
          PartitionSpec.builderFor(schema).identity(PartitionKeys.PROCESS_TIME).build();
      events.create(
          name.get(),
          schema,
          spec,
          Optional.empty(),
          Map.of(RejectRows.MARK, events.name().toString()));
    }
    Set<String> periods = versions.stream().map(one -> one.processTime().digits()).collect(toSet());
    List<Version> withRejects = versions.stream().filter(one -> one.rejected() > 0).toList();
    if (existing().isPresent()) {
      replace(name.orElseThrow(), attempt, periods, withRejects, store);
    } else if (!isAbsent) {
      RejectRows.warnUnusable(events.access().report(), events.name(), versions);
    }
  }

  private void replace(
      TableName name,
      Attempt attempt,
      Set<String> periods,
      List<Version> versions,
      Replacement.Rejects store) {
    Committer committer = events.committer();
    Table table = committer.session().require(name);
    PeriodListing listing = new PeriodListing();
    if (versions.isEmpty() && listing.files(new SnapshotReader(table, SHAPE), periods).isEmpty()) {
      return;
    }
    if (events.access().report().isDryRun()) {
      committer.announce(name, "replace the rejects of " + Wording.some(new TreeSet<>(periods)));
      return;
    }
    TableAttempt output = TableAttempt.begin(committer, name, attempt);
    List<DataFile> added = versions.stream().map(one -> write(table, output, one, store)).toList();
    CopyOnWriteDelete removal =
        new CopyOnWriteDelete(DeleteCondition.ofPeriods(periods, listing), SHAPE, output);
    output.commit(
        Optional.empty(),
        draft -> removal.commit(draft, added, update -> output.named(update, Optional.empty())));
  }

  private static DataFile write(
      Table table, TableAttempt output, Version version, Replacement.Rejects store) {
    PeriodId period = version.processTime();
    String name = OwnFiles.name(period, 0);
    Location file = output.folder().child(name);
    IcebergFileForm form = IcebergFileForm.of(table.schema(), table.spec());
    try (DataFileWriter writer = form.format(COLUMNS, table.properties()).create(file, true)) {
      store.forEach(
          version,
          reject ->
              writer.write(RowBatch.of(0, Instant.EPOCH, RejectRows.valuesOf(reject)), period));
      writer.finish();
    }
    StructLike partition = form.keys(SHAPE).partition(Grain.DAY.hourAt(0).digits(), period);
    return new FileDescriber(table, SHAPE.eventTime())
        .describe(file.statExisting(), output.uriOf(name), table.spec(), partition);
  }
}
