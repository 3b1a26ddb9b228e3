package restate.table.route.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import restate.commit.Run;
import restate.error.Wording;
import restate.input.InputFile;
import restate.input.ReadResult;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.ReadSpec;
import restate.stage.EventHourPartitioner;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RowSource;
import restate.table.StagingArea;
import restate.table.route.LoadRoute;
import restate.table.route.StagedRoute;

/** The {@code cluster} route: Hive reads the files in place, and inserts what it has staged. */
public final class ClusterRoute implements LoadRoute {
  private final Run run;
  private final HiveTable target;
  private final StagingArea area;
  private final ScanTable table;
  private final ClusterScanner scanner;
  private boolean kept;

  public ClusterRoute(Run run, StagingArea area) {
    this.run = run;
    this.target = run.target();
    this.area = area;
    this.table = new ScanTable(area.table(), target.shape(), target::session);
    this.scanner =
        new ClusterScanner(
            table, area.beside("scans"), target.shape(), run.workspace().settings().source());
  }

  @Override
  public Version read(PeriodRequest order, int number, Consumer<Version> approval) {
    if (run.isDryRun() && (target.isOffline() || target.databaseStatement().isPresent())) {
      // A dry run starts no server and creates no database.
      return run.reader().read(order, number, area.files(), approval);
    }
    // The scan's tables live in the table's database.
    target.databaseStatement().ifPresent(target.session()::execute);
    Supplier<Map<String, ClusterScanner.Outcome>> outcomes =
        Suppliers.memoize(
            () ->
                scanner.scan(
                    order.period(),
                    order.inputs().stream()
                        .map(
                            input ->
                                new ClusterScanner.Source(
                                    run.reader().open(order.period(), input, done -> {}),
                                    input.recipe()))
                        .toList()));
    return run.reader()
        .read(
            order,
            number,
            area.files(),
            approval,
            (file, recipe, tally) ->
                read(requireNonNull(outcomes.get().get(file.name())), file, recipe, tally));
  }

  @Override
  public List<String> setUp() {
    List<String> statements = new ArrayList<>(table.sent());
    statements.add(area.table().create());
    if (!area.files().files().isEmpty()) {
      statements.add(table.takeStaged());
    }
    return statements;
  }

  @Override
  public void check() {
    area.attach();
    table.ensure();
    if (!area.files().files().isEmpty()) {
      target.session().execute(table.takeStaged());
    }
  }

  @Override
  public List<String> loads(List<PeriodReplacement> replacements) {
    List<Partition> partitions =
        replacements.stream().flatMap(one -> one.after().keySet().stream()).toList();
    return Lists.partition(partitions, target.traits().partitionsPerInsert()).stream()
        .map(some -> table.insertInto(target.sql(), some))
        .toList();
  }

  @Override
  public void compile(List<String> loads) {
    new StagedRoute(run, area).compile(loads);
  }

  @Override
  public Optional<RowSource> rows() {
    return Optional.of(table.source());
  }

  @Override
  public void keep() {
    kept = true;
  }

  @Override
  public void close() {
    if (!kept) {
      table.drop();
    }
    scanner.close();
  }

  private ReadResult read(
      ClusterScanner.Outcome outcome, InputFile file, ReadSpec recipe, EventHourPartitioner tally) {
    if (outcome instanceof ClusterScanner.InPlace scanned) {
      outcome = scanner.judge(scanned, tally, tally::counted);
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
    return ReadResult.of(file, recipe, target.shape(), tally);
  }
}
