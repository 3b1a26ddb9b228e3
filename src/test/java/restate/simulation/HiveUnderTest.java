package restate.simulation;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import restate.config.TableSettings;
import restate.ledger.RetentionCutoffs;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.storage.Storage;
import restate.table.StoredTable;
import restate.table.TableCatalog;
import restate.table.hive.HiveCatalog;

/** A table in a {@link MemoryHive}. */
final class HiveUnderTest implements TableUnderTest {
  private final Scheduler scheduler;
  private final ProtocolModel model;
  private final Sabotage sabotage;
  private final String state;
  private final MemoryHive hive;
  private final TableChecks checks;
  private @Nullable String firstPosition;

  HiveUnderTest(
      Scheduler scheduler,
      MemoryStore store,
      TableSettings settings,
      ProtocolModel model,
      Sabotage sabotage) {
    this.scheduler = scheduler;
    this.model = model;
    this.sabotage = sabotage;
    this.state = settings.state().path();
    this.hive =
        new MemoryHive(
            new MemoryFileSystem(store), settings.name(), "mem://store" + World.WAREHOUSE + state);
    this.checks = new TableChecks(store, hive);
  }

  MemoryHive server() {
    return hive;
  }

  TableChecks checks() {
    return checks;
  }

  @Override
  public TableCatalog connect(SimulatedProcess process, Storage storage) {
    return new HiveCatalog(
        new SessionConnector(
            () ->
                new UnreliableConnection(
                    hive.connect(),
                    process,
                    scheduler,
                    this::afterChange,
                    sabotage != Sabotage.NO_FENCE)));
  }

  @Override
  public Map<PeriodHour, List<String>> rows() {
    return checks.rows();
  }

  @Override
  public boolean periodsShareFiles() {
    return hive.metastore().columns().containsKey(PartitionKeys.PROCESS_TIME);
  }

  @Override
  public void shareWithOthers(int window) {
    checks.shareWithAnotherJob();
  }

  @Override
  public void check() {
    model.checkTable(rows(), periodsShareFiles());
    checks.checkFilesAreImmutable();
  }

  /**
   * A run that wakes may create a partition's folder before it finds that it has lost its files.
   */
  @Override
  public void checkAtRest() {
    checks.checkMetastoreAgrees(scheduler.hasFrozen());
  }

  @Override
  public void checkExpired(RetentionCutoffs cutoffs) {
    checks.checkExpired(cutoffs);
  }

  @Override
  public void checkNothingIsLeft() {
    checks.checkNothingIsLeft(state);
  }

  private void afterChange() {
    if (sabotage == Sabotage.NO_POSITION) {
      hive.metastore()
          .properties()
          .computeIfPresent(
              StoredTable.POSITION,
              (key, position) ->
                  firstPosition = Objects.requireNonNullElse(firstPosition, position));
    }
    check();
  }
}
