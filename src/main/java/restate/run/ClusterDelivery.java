package restate.run;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import restate.cluster.Scanner;
import restate.failure.Wording;
import restate.format.InputFile;
import restate.hive.Partition;
import restate.hive.RowSource;
import restate.hive.ScanTable;
import restate.ledger.Version;
import restate.read.Reading;
import restate.schema.Recipe;

/** The {@code cluster} route: Hive reads the files in place, and inserts what it has staged. */
final class ClusterDelivery implements Delivery {
  private final Run run;
  private final Target target;
  private final StagingArea area;
  private final ScanTable table;
  private final Scanner scanner;
  private boolean kept;

  ClusterDelivery(Run run, StagingArea area) {
    this.run = run;
    this.target = run.target();
    this.area = area;
    this.table = new ScanTable(area.table(), target.shape(), target::session);
    this.scanner =
        new Scanner(
            table, area.beside("scans"), target.shape(), run.workspace().settings().source());
  }

  @Override
  public Version read(Order order, int number, Consumer<Version> approval) {
    if (run.isPreview() && (target.isOffline() || target.databaseStatement().isPresent())) {
      // A dry run starts no server and creates no database.
      return run.reader().read(order, number, area.files(), approval);
    }
    // The scan's tables live in the table's database.
    target.databaseStatement().ifPresent(target.session()::execute);
    Supplier<Map<String, Scanner.Outcome>> outcomes =
        Suppliers.memoize(
            () ->
                scanner.scan(
                    order.period(),
                    order.inputs().stream()
                        .map(
                            input ->
                                new Scanner.Source(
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
  public List<String> loads(List<Replacement> replacements) {
    List<Partition> partitions =
        replacements.stream().flatMap(one -> one.after().keySet().stream()).toList();
    return Lists.partition(partitions, target.traits().partitionsPerInsert()).stream()
        .map(some -> table.insertInto(target.sql(), some))
        .toList();
  }

  @Override
  public void rehearse(List<String> loads) {
    new StagedDelivery(run, area).rehearse(loads);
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

  private Reading read(Scanner.Outcome outcome, InputFile file, Recipe recipe, Tally tally) {
    if (outcome instanceof Scanner.InPlace scanned) {
      outcome = scanner.judge(scanned, tally, tally::counted);
    }
    if (outcome instanceof Scanner.Judged judged) {
      return judged.reading();
    }
    if (file.size() > 0) {
      run.report()
          .warn(
              Wording.printable(file.name())
                  + " is read by restate, not in place: "
                  + ((Scanner.NotInPlace) outcome).why()
                  + ".");
    }
    return Reading.of(file, recipe, target.shape(), tally);
  }
}
