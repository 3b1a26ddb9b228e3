package restate.table.route;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.commit.Run;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.stage.PeriodReader;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RowSource;
import restate.table.StagingArea;
import restate.table.TableSql;

/** The {@code staged} route: Hive inserts from the files that restate has written. */
public record StagedRoute(Run run, HiveTable table, PeriodReader reader, StagingArea staging)
    implements LoadRoute {
  @Override
  public Version read(PeriodRequest request, int number, Consumer<Version> approval) {
    return reader.read(request, number, staging.files(), approval);
  }

  @Override
  public void checkStaging() {
    staging.attach();
  }

  @Override
  public List<String> loads(List<PeriodReplacement> replacements) {
    return staging.files().inserts().stream()
        .map(files -> table.sql().insert(staging.table(), files.first(), files.last()))
        .toList();
  }

  @Override
  public Optional<RowSource> rows() {
    return Optional.of(staging.table().rows());
  }

  @Override
  public void compile(List<String> loads) {
    loads.stream().limit(1).map(TableSql::explain).forEach(run::execute);
  }
}
