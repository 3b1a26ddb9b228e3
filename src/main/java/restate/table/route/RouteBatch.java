package restate.table.route;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import restate.commit.PeriodBatch;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.error.Refusal;
import restate.input.archive.PeriodFiles;
import restate.input.archive.PeriodRequest;
import restate.input.archive.RecoveredRows;
import restate.input.privacy.TablePrivacy;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.stage.PeriodReader;
import restate.stage.unique.Deduplicator;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RejectsTable;
import restate.table.RowArchiver;
import restate.table.StagingArea;
import restate.table.TableSql;
import restate.table.Workspace;
import restate.table.layout.Layout;
import restate.table.route.direct.DirectRoute;
import restate.table.route.direct.DirectRouteFolders;

/** A batch of periods that goes into a Hive table of any layout, by any route. */
public final class RouteBatch implements PeriodBatch {
  // A batch shares its statements, which cost seconds each, and holds the lock while they run.

  private static final int MOST_PARTITIONS = 1_000;
  private static final long MOST_BYTES = 4L << 30;

  private final Run run;
  private final HiveTable table;
  private final PeriodFiles files;
  private final RecoveredRows recoveredRows;
  private final StagingArea staging;
  private final PeriodReader reader;
  private final Deduplicator deduplicator;
  private final LoadRoute route;
  private final RejectsTable rejects;
  private final ExistingPartitions existing;
  private final OutgoingRows outgoing;
  private final DirectRouteFolders placed;
  private final List<PeriodReplacement> replacements = new ArrayList<>();
  private List<String> loads = List.of();

  private RouteBatch(
      Transaction transaction,
      Run run,
      Workspace workspace,
      HiveTable table,
      PeriodFiles files,
      PeriodReader reader,
      RecoveredRows recoveredRows) {
    this.run = run;
    this.table = table;
    this.files = files;
    this.reader = reader;
    this.deduplicator = reader.deduplicator();
    this.recoveredRows = recoveredRows;
    this.placed = new DirectRouteFolders(workspace.state(), workspace.storage());
    StagingArea.Factory areas = new StagingArea.Factory(workspace, table, run.operations());
    this.route =
        switch (workspace.settings().route()) {
          case STAGED -> new StagedRoute(run, table, areas.create(transaction));
          case DIRECT ->
              new DirectRoute(
                  run,
                  table,
                  placed,
                  areas.createForTable(transaction, DirectRouteFolders.fileName(transaction.id())));
        };
    this.staging = route.staging();
    this.rejects =
        new RejectsTable(
            run,
            table,
            workspace.settings(),
            files.rejects(),
            shape -> areas.create(transaction, "rejects", shape));
    this.existing =
        new ExistingPartitions(run.ledger(), table, workspace.settings().source().nameZone());
    this.outgoing =
        new OutgoingRows(
            run, workspace, new RowArchiver(run.ledger(), table, files, reader, recoveredRows));
  }

  /** Deletes the staging folders of earlier attempts, and starts this attempt's batch. */
  public static RouteBatch deleteLeftoversAndOpen(
      Transaction transaction,
      Run run,
      Workspace workspace,
      HiveTable table,
      PeriodFiles files,
      PeriodReader reader,
      RecoveredRows recoveredRows) {
    StagingArea.deleteLeftovers(run, workspace, table);
    return new RouteBatch(transaction, run, workspace, table, files, reader, recoveredRows);
  }

  @Override
  public boolean isFull() {
    List<Version> versions = versions();
    return versions.stream().mapToInt(version -> version.hours().size()).sum() >= MOST_PARTITIONS
        || versions.stream()
                .flatMap(version -> version.files().stream())
                .mapToLong(Version.SourceFile::size)
                .sum()
            >= MOST_BYTES;
  }

  @Override
  public int size() {
    return replacements.size();
  }

  @Override
  public void stage(PeriodRequest given, Consumer<Version> approval) {
    PeriodRequest request =
        recoveredRows.withoutRedelivered(
            TablePrivacy.of(run.ledger(), files.settings())
                .conceal(
                    files.eraser().clean(outgoing.keepingAdoptedRows(given), files.archive())));
    ExistingPartitions.Held held = existing.of(request);
    Version version =
        reader.read(
            request,
            run.ledger().period(request.period()).versions().size() + 1,
            staging.files(),
            approval);
    replacements.add(
        PeriodReplacement.of(request, version, held, run.ledger())
            .affecting(deduplicator.affectedBy(version)));
    deduplicator.noteStaged(request, version);
  }

  /** This needs queries, so it is done once for the whole batch. */
  @Override
  public Map<ProcessTime, Refusal> refuseUnknownRows() {
    Map<ProcessTime, Refusal> refused = new TreeMap<>();
    revise(
        existing.unrecorded(replacements),
        (staged, rows) -> {
          ExistingPartitions.checkMayReplace(staged.request(), rows);
          return staged.replacing(rows);
        },
        refused);
    run.perform(
        () ->
            revise(
                outgoing.findDoubtful(
                    List.copyOf(replacements),
                    existing.likely(replacements),
                    new UntouchedProof(table, run.ledger(), route::sharedFolder),
                    (one, refusal) -> {
                      replacements.remove(one);
                      refused.put(one.request().period(), refusal);
                    }),
                outgoing::save,
                refused));
    // The others may have been compared with a period that is now left out.
    replacements.replaceAll(
        one ->
            refused.isEmpty() || one.change().version().duplicates() == null
                ? one
                : one.affecting(
                    Stream.concat(one.change().affects().stream(), Stream.of(one.change().period()))
                        .toList()));
    return refused;
  }

  @Override
  public List<Staged> periods() {
    return replacements.stream()
        .map(one -> new Staged(one.change(), one.result(), one.changedHours()))
        .toList();
  }

  @Override
  public void checkStaging() {
    table.layout().completeStaging(staging.files(), PeriodReplacement.periods(replacements));
    staging.files().keepOnly(versions().stream().map(Version::processTime).toList());
    rejects.stage(versions());
    table.databaseStatement().ifPresent(run::execute);
    route.checkStaging();
  }

  @Override
  public List<String> claimTableAndPlan() {
    table.claim(run);
    rejects.attach();
    Layout.Plan plan =
        table.layout().plan(replacements, route, table, staging.table(), run.ledger().cutoffs());
    table
        .layout()
        .sessionSettings(PeriodReplacement.touched(replacements), table.traits())
        .forEach(run::execute);
    loads = plan.loads();
    run.perform(() -> route.compile(loads));
    outgoing.recordSaved();
    return Stream.concat(plan.statements().stream(), rejects.statements().stream()).toList();
  }

  @Override
  public void prove(Map<String, Long> written) {
    List<String> periods = PeriodReplacement.periods(replacements);
    TableSql counted = table.sql().within(PeriodReplacement.touched(replacements));
    route.analyze(replacements);
    run.operations().announce(counted.count(periods));
    run.perform(
        () -> {
          SortedMap<Partition, Long> wanted = new TreeMap<>();
          replacements.forEach(one -> wanted.putAll(one.after()));
          if (!new FooterProof(table, route.sharedFolder()).confirms(periods, wanted)) {
            Partition.checkCounts(table.queries().count(counted, periods), wanted);
          }
          rejects.checkCounts();
          route
              .rows()
              .ifPresent(
                  rows ->
                      new OverwriteProof(
                              run.ledger(), table, staging.table().folder().parent(), replacements)
                          .check(
                              rows,
                              loads.stream()
                                  .mapToLong(load -> written.getOrDefault(load, 0L))
                                  .sum()));
        });
    route.afterProof();
  }

  @Override
  public void close() {

    deduplicator.forgetStaged();

    run.perform(() -> placed.deleteUnused(run));
  }

  /** Revises each period that has some of these rows, or takes it out if that refuses it. */
  private void revise(
      SortedMap<Partition, Long> found,
      BiFunction<PeriodReplacement, SortedMap<Partition, Long>, PeriodReplacement> revision,
      Map<ProcessTime, Refusal> refused) {
    for (PeriodReplacement staged : List.copyOf(replacements)) {
      ProcessTime period = staged.request().period();
      SortedMap<Partition, Long> rows =
          new TreeMap<>(Maps.filterKeys(found, key -> key.period().equals(period.digits())));
      try {
        if (!rows.isEmpty()) {
          replacements.set(replacements.indexOf(staged), revision.apply(staged, rows));
        }
      } catch (Refusal refusal) {
        replacements.remove(staged);
        refused.put(period, refusal);
      }
    }
  }

  private List<Version> versions() {
    return replacements.stream().map(one -> one.change().version()).toList();
  }
}
