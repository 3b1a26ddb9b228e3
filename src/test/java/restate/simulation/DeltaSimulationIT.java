package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.FileStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import restate.config.Address;
import restate.config.TableSettings;
import restate.datafile.FileSchema;
import restate.datafile.parquet.ParquetFiles;
import restate.extension.delta.DeltaExtension;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.storage.FileEntry;
import restate.storage.HadoopStorage;

/**
 * Kills or freezes a run at the steps of its work on the Delta copy, which include Delta Kernel's
 * own. Another run then changes the same period.
 */
class DeltaSimulationIT {
  private static final String LAKE = "mem://store/lake";
  private static final String TABLE =
      "state: mem://store/state\nlayout: files\n" + SimulatedTable.OWN_KEYS;
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final ParquetFiles IDS =
      new ParquetFiles(
          new FileSchema(List.of(new Column("id", ColumnType.STRING)), FileSchema.NO_PERIOD),
          Map.of(),
          false);

  @ParameterizedTest
  @EnumSource(names = {"KILL", "FREEZE"})
  void faultAtSomeStepsLeavesTheCopyRight(Faults.Kind kind) {
    tryEvery(13, kind);
  }

  @ParameterizedTest
  @EnumSource(names = {"KILL", "FREEZE", "LONG_FREEZE"})
  @Tag("slow")
  void faultAtAnyStepLeavesTheCopyRight(Faults.Kind kind) {
    tryEvery(1, kind);
  }

  private static void tryEvery(int stride, Faults.Kind kind) {
    int step = stride;
    while (meetsFault(step, kind)) {
      step += stride;
    }
    assertThat(step).as("the steps of a run").isGreaterThan(60);
  }

  private static boolean meetsFault(int step, Faults.Kind kind) {
    Scheduler scheduler = new Scheduler(step);
    MemoryStore store = new MemoryStore(scheduler::now, false);
    KernelFileSystem.serve(store);
    TableSettings copied = SimulatedTable.read(TABLE + "delta: {location: '" + LAKE + "'}");
    World world = new World(scheduler, store, copied, Sabotage.NONE, List.of(new DeltaExtension()));
    AtomicBoolean met = new AtomicBoolean();
    Optional<String> failure =
        new Schedule(scheduler, world)
            .failureOf(
                schedule -> {
                  schedule.land(0);
                  schedule.succeed(Operator::load);
                  // The table gets ahead, so that the next run has nothing to do but the copy.
                  world.configure(SimulatedTable.read(TABLE));
                  schedule.land(0);
                  schedule.succeed(Operator::load);
                  world.configure(copied);
                  scheduler.afterNextFault(
                      () -> {
                        met.set(true);
                        schedule.land(0);
                        scheduler.after(
                            1, () -> new Operator(world, PATIENCE, Faults.NONE, any -> {}).load());
                      });
                  new Operator(world, PATIENCE, Faults.at(step, kind), any -> {}).load();
                  scheduler.runUntilQuiet();
                  schedule.succeed(Operator::load);
                  checkCopy(world, new MemoryFileSystem(store));
                });
    failure.ifPresent(trace -> fail("At step " + step + ":\n" + trace));
    return met.get();
  }

  /**
   * The newest version must have the table's rows, and each older one whole files with no row
   * twice.
   */
  private static void checkCopy(World world, MemoryFileSystem store) {
    Engine engine = DefaultEngine.create(HadoopStorage.settings());
    Table copy = Table.forPath(engine, LAKE);
    Snapshot newest = copy.getLatestSnapshot(engine);
    assertThat(rows(newest, engine, store))
        .isEqualTo(
            Maps.transformValues(world.table().rows(), ids -> ids.stream().sorted().toList()));
    for (long version = 0; version < newest.getVersion(); version++) {
      assertThat(
              Iterables.concat(
                  rows(copy.getSnapshotAsOfVersion(engine, version), engine, store).values()))
          .isNotEmpty()
          .doesNotHaveDuplicates();
    }
  }

  private static Map<PeriodHour, List<String>> rows(
      Snapshot version, Engine engine, MemoryFileSystem store) {
    Map<PeriodHour, List<String>> rows = new HashMap<>();
    for (Row added :
        Utils.intoRows(version.getScanBuilder().build().getScanFiles(engine)).toInMemoryList()) {
      Map<String, String> keys = InternalScanFileUtils.getPartitionValues(added);
      FileStatus logged = InternalScanFileUtils.getAddFileStatus(added);
      FileEntry file = store.open(Address.ofUri(logged.getPath())).statExisting();
      assertThat(file.size()).as("the size of %s", logged.getPath()).isEqualTo(logged.getSize());
      List<String> ids =
          rows.computeIfAbsent(
              new PeriodHour(Lists.transform(PartitionKeys.of(Grain.HOUR), keys::get)),
              any -> new ArrayList<>());
      IDS.read(file, batch -> batch.forEach(row -> ids.add((String) row.values()[0])));
      Collections.sort(ids);
    }
    return rows;
  }
}
