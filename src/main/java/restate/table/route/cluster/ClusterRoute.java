package restate.table.route.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.config.SourceSettings;
import restate.error.Wording;
import restate.input.InputFile;
import restate.input.ReadResult;
import restate.input.RowReader;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.model.ReadSpec;
import restate.stage.EventHourPartitioner;
import restate.stage.PeriodReader;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RowSource;
import restate.table.StagingArea;
import restate.table.route.LoadRoute;
import restate.table.route.PartitionRanges;
import restate.table.route.StagedRoute;

/** The {@code cluster} route: Hive reads the files in place, and inserts what it has staged. */
public final class ClusterRoute implements LoadRoute {
  private final Run run;
  private final HiveTable hiveTable;
  private final StagingArea area;
  private final ScanTable table;
  private final ClusterScanner scanner;
  private final PeriodReader reader;
  private final Location archive;

  public ClusterRoute(
      Run run,
      HiveTable hiveTable,
      PeriodReader reader,
      StagingArea area,
      Transaction transaction,
      SourceSettings source,
      Location archive) {
    this.run = run;
    this.hiveTable = hiveTable;
    this.reader = reader;
    this.archive = archive;
    this.area = area;
    this.table = new ScanTable(area.table(), hiveTable.shape(), hiveTable::session);
    this.scanner = new ClusterScanner(table, area.beside("scans"), hiveTable.shape(), source);
    transaction.onClose(table::drop);
  }

  @Override
  public StagingArea staging() {
    return area;
  }

  @Override
  public Version read(PeriodRequest request, int number, Consumer<Version> approval) {

    // The scan's tables are in the table's database, which a dry run does not create.
    run.perform(() -> hiveTable.databaseStatement().ifPresent(run::execute));
    if (reader.needsEveryRow(request)) {
      run.report()
          .warn(
              "Files are read by restate, not in place: unique, expect.not-null and source.redelivery need to see every row.");
      return reader.read(request, number, area.files(), approval);
    }
    if (hiveTable.isOffline()
        || hiveTable.databaseStatement().isPresent()
        || !letHiveRead(request)) {
      return reader.read(request, number, area.files(), approval);
    }
    Supplier<Map<String, ClusterScanner.Outcome>> outcomes =
        Suppliers.memoize(
            () ->
                scanner.scan(
                    request.period(),
                    request.inputs().stream()
                        .map(
                            input ->
                                new ClusterScanner.Source(
                                    reader.open(request.period(), input, done -> {}),
                                    input.readSpec()))
                        .toList()));
    return reader.read(
        request,
        number,
        area.files(),
        approval,
        (file, readSpec, partitioner) ->
            read(requireNonNull(outcomes.get().get(file.name())), file, readSpec, partitioner));
  }

  @Override
  public void checkStaging() {
    table.sent().forEach(run.operations()::announce);
    area.attach();
    run.perform(table::ensure);
    if (!area.files().files().isEmpty()) {
      run.execute(table.takeStaged());
    }
  }

  @Override
  public List<String> loads(List<PeriodReplacement> replacements) {
    return PartitionRanges.forInserts(replacements, hiveTable).stream()
        .map(some -> table.insertInto(hiveTable.sql(), some))
        .toList();
  }

  @Override
  public void compile(List<String> loads) {
    new StagedRoute(run, hiveTable, reader, area).compile(loads);
  }

  @Override
  public Optional<RowSource> rows() {
    return Optional.of(table.source());
  }

  @Override
  public void close() {

    scanner.close();
  }

  /** Returns false if the request has archived files, and Hive cannot be let into the archive. */
  private boolean letHiveRead(PeriodRequest request) {
    if (request.inputs().stream()
        .allMatch(input -> Folders.pathBelow(archive, input.copy().location()).isEmpty())) {
      return true;
    }
    // If Hive's user is unknown and lacks the right, its failure says how to grant that.
    return hiveTable
        .location()
        .or(() -> hiveTable.catalog().databaseLocation(hiveTable.sql().name()))
        .flatMap(uri -> Folders.onSameStore(archive, uri))
        .filter(any -> !run.report().isDryRun())
        .map(folder -> FolderRights.letServerRead(archive, folder))
        .orElse(true);
  }

  private ReadResult read(
      ClusterScanner.Outcome outcome,
      InputFile file,
      ReadSpec readSpec,
      EventHourPartitioner partitioner) {
    if (outcome instanceof ClusterScanner.InPlace scanned) {
      outcome = scanner.readOddLines(scanned, partitioner, partitioner::counted);
    }
    if (outcome instanceof ClusterScanner.Judged judged) {
      return judged.reading();
    }
    if (file.size() > 0) {
      run.report()
          .warn(
              Wording.printable(file.name())
                  + " is read by restate, not in place: "
                  + ((ClusterScanner.NotInPlace) outcome).why()
                  + ".");
    }
    return RowReader.read(file, readSpec, hiveTable.shape(), partitioner);
  }
}
