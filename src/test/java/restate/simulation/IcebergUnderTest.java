package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.data.GenericRecord;
import restate.config.IcebergSettings;
import restate.config.TableSettings;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodHour;
import restate.storage.Storage;
import restate.table.TableCatalog;
import restate.table.iceberg.IcebergCatalog;
import restate.table.iceberg.catalog.CatalogSession;
import restate.testing.OtherEngine;

/** A table in an Iceberg catalog that fails and stalls, and that another engine writes to. */
final class IcebergUnderTest implements TableUnderTest {
  /** The table property by which the settings choose the kind of catalog. */
  private static final String SWAP = "simulation.swap";

  /** Snapshots have the time of the wall clock. Long after that, all of them are due to expire. */
  private static final Instant START = Instant.parse("2217-01-13T00:00:00Z");

  private static final Pattern FAULT_AFTER_FREEZE =
      Pattern.compile("(?s)(\\S+) wakes\n.* \\1 (is gone|fails on|gets no reply)");

  private final Scheduler scheduler;
  private final MemoryStore store;
  private final TableSettings settings;
  private final Sabotage sabotage;
  private final IcebergChecks checks;
  private final CommitOrder order;
  private final CatalogServer server;

  IcebergUnderTest(
      Scheduler scheduler,
      MemoryStore store,
      TableSettings settings,
      ProtocolModel model,
      Sabotage sabotage) {
    this.scheduler = scheduler;
    this.store = store;
    this.settings = settings;
    this.sabotage = sabotage;
    this.checks = new IcebergChecks(store, model);
    this.order = new CommitOrder(checks::noteViolation);
    this.server = new CatalogServer(scheduler, new MemoryFileSystem(store), checks::afterCommit);
    scheduler.startAt(START);
  }

  /** Returns the settings of a table in this kind of catalog, with these other keys. */
  static List<TableSettings> settings(UnreliableCatalog.Swap swap, String yaml) {
    return settings(swap, yaml, 1);
  }

  /** Returns several that differ in a property, which a run with other settings has to change. */
  static List<TableSettings> settings(UnreliableCatalog.Swap swap, String yaml, int count) {
    String keys =
        "state: mem://store/state\nlayout: iceberg\nsource: {max-rejects: 100}\n"
            + ("iceberg: {properties: {write.metadata.previous-versions-max: 3, "
                + SWAP
                + ": "
                + swap);
    return IntStream.range(0, count)
        .mapToObj(number -> SimulatedTable.read(keys + ", comment: c" + number + "}}\n" + yaml))
        .toList();
  }

  IcebergChecks checks() {
    return checks;
  }

  CommitOrder order() {
    return order;
  }

  @Override
  public TableCatalog connect(SimulatedProcess process, Storage storage) {
    CommitOrder.Client client = order.new Client(process);
    UnreliableCatalog.Swap swap =
        UnreliableCatalog.Swap.valueOf(IcebergSettings.of(settings).properties().get(SWAP));
    return new WatchedCatalog(
            new IcebergCatalog(
                new MemoryConnector(
                    () ->
                        new UnreliableCatalog(
                            server, swap, client, storage, scheduler.random(), sabotage))),
            client,
            sabotage)
        .asCatalog();
  }

  @Override
  public Map<PeriodHour, List<String>> rows() {
    return checks.rows();
  }

  @Override
  public boolean periodsShareFiles() {
    return true;
  }

  @Override
  public void shareWithOthers(int window) {
    Random random = scheduler.random();
    for (int actions = random.nextInt(5); actions > 0; actions--) {
      int choice = random.nextInt(7);
      Runnable action =
          choice == 0 ? () -> server.goDown(random.nextInt(20_000)) : () -> playOtherEngine(choice);
      if (random.nextBoolean()) {
        scheduler.after(random.nextInt(window), action);
      } else {
        server.deliverLater(action);
      }
    }
  }

  /** Has the other engine write all rows again, into files that mix periods. */
  void compactByOtherEngine() {
    playOtherEngine(1);
  }

  @Override
  public void check() {
    checks.check();
  }

  @Override
  public void checkAtRest() {
    checks.checkAtRest();
  }

  @Override
  public void checkExpired(RetentionCutoffs cutoffs) {
    assertThat(rows().keySet())
        .as("the hours that have rows")
        .allMatch(hour -> cutoffs.keeps(hour.hour().orElseThrow()));
  }

  /** A run that wakes without its note has to clear up itself, so a second fault leaves files. */
  @Override
  public void checkNothingIsLeft() {
    for (String notes : List.of("/attempts", "/expired-snapshots")) {
      assertThat(store.backUp(settings.state().path() + notes).keySet()).as("the notes").isEmpty();
    }
    if (!FAULT_AFTER_FREEZE.matcher(String.join("\n", scheduler.trace())).find()) {
      checks.checkNoFileIsUnused();
    }
  }

  private void playOtherEngine(int choice) {

    if (rows().isEmpty()) {
      return;
    }
    OtherEngine engine =
        new OtherEngine(new CatalogSession(new MemoryConnector(() -> server)), settings.name());
    Table table = engine.table();
    switch (choice) {
      case 1, 2, 3 -> {
        scheduler.log("another engine compacts");
        engine.compact();
      }
      case 4 -> {
        scheduler.log("another engine expires snapshots");
        checks.letOthersExpire(engine::expireSnapshots);
      }
      case 5 -> {
        scheduler.log("another engine appends");
        LocalDateTime time = LocalDateTime.of(2017, 1, 11, 23, 30);
        engine.append(
            List.of(GenericRecord.create(table.schema()).copy("id", "theirs", "event_time", time)));
      }
      default -> {
        scheduler.log("another engine changes the spec");
        PartitionField last = Iterables.getLast(table.spec().fields(), null);
        UpdatePartitionSpec update = table.updateSpec();
        (last == null ? update.addField("k") : update.removeField(last.name())).commit();
      }
    }
    check();
  }
}
