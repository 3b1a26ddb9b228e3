package restate.table.route;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.commit.Run;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.table.PeriodReplacement;
import restate.table.RowSource;
import restate.table.StagingArea;
import restate.table.TableSql;

/** The {@code staged} route: Hive inserts from the files that restate has written. */
public record StagedRoute(Run run, StagingArea area) implements LoadRoute {
  @Override
  public Version read(PeriodRequest order, int number, Consumer<Version> approval) {
    return run.reader().read(order, number, area.files(), approval);
  }

  @Override
  public List<String> setUp() {
    return List.of(area.table().create());
  }

  @Override
  public void check() {
    area.attach();
  }

  @Override
  public List<String> loads(List<PeriodReplacement> replacements) {
    return area.files().inserts().stream()
        .map(files -> run.target().sql().insert(area.table(), files.first(), files.last()))
        .toList();
  }

  @Override
  public void compile(List<String> loads) {
    loads.stream().limit(1).map(TableSql::explain).forEach(run.target().session()::execute);
  }

  @Override
  public Optional<RowSource> rows() {
    return Optional.of(area.table().rows());
  }
}
