package restate.simulation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import restate.command.load.Load;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.extension.export.ExportExtension;
import restate.extension.mirror.MirrorExtension;
import restate.extension.mirror.MirrorWork;
import restate.ledger.LedgerPosition;
import restate.model.PeriodId;
import restate.testing.TestFiles;

/** One seeded history of a primary with an export and a mirror, which ends in a promotion. */
final class CopiesSchedule implements AutoCloseable {
  static final String DATABASE = UnreliableDriver.PREFIX + "serving";
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Scheduler scheduler;
  private final Schedule primary;
  private final World east;
  private final World west;
  private final Connection reader = TestFiles.unchecked(() -> UnreliableDriver.direct(DATABASE));

  /** The primary's files after each entry of its ledger. */
  private final List<Set<String>> history = new ArrayList<>();

  private long exported;
  private boolean promoted;

  CopiesSchedule(long seed, TableSettings primarySettings, TableSettings mirrorSettings) {
    this.scheduler = new Scheduler(Hashing.murmur3_128().hashLong(seed).asLong());
    MemoryStore store = new MemoryStore(scheduler::now);
    this.east =
        new World(
            scheduler,
            store,
            primarySettings,
            Sabotage.NONE,
            List.of(new FileListRollup(), new ExportExtension()));
    this.west =
        new World(
            scheduler,
            store,
            mirrorSettings,
            Sabotage.NONE,
            List.of(new ExportExtension(), new MirrorExtension()));
    this.primary = new Schedule(scheduler, east);
    west.model().follow(east.model());
    east.afterEachEntry(() -> history.add(files(east)));
    east.afterEachExit(this::checkExport);
  }

  List<String> trace() {
    return scheduler.trace();
  }

  /** Races the mirror's loads with the primary's commands, all with faults. */
  void race() {
    primary.land(1);
    primary.runAlone(Operator::load);
    primary.run(
        window -> {
          for (int load = 0; load < 2; load++) {
            scheduler.after(
                scheduler.random().nextInt(window),
                () -> loadMirror(primary.randomFaults(), status -> {}));
          }
          scheduler.after(scheduler.random().nextInt(window), () -> checkExport(-1));
        });
    finish();
  }

  /**
   * Kills a load of the primary, a load of the mirror and a promotion, each at this step. Returns
   * false if they all end before it.
   */
  boolean killAt(int step) {
    Faults kill = Faults.at(step, Faults.Kind.KILL).counting(Faults.Step.CHANGE);
    AtomicInteger survivors = new AtomicInteger();
    primary.land(0);
    primary.runAlone(Operator::load);
    loadMirror(Faults.NONE, status -> {});
    scheduler.runUntilQuiet();
    east.land(new FeedFile(0, 0, 1));
    primary.runAlone(operator -> operator.reprocess(0, 0, false));
    primary.land(1);
    new Operator(east, PATIENCE, kill, status -> survivors.incrementAndGet()).load();
    scheduler.runUntilQuiet();
    checkExport(-1);
    loadMirror(kill, status -> survivors.incrementAndGet());
    scheduler.runUntilQuiet();
    assertThat(primary.runAlone(Operator::load)).isZero();
    west.start(
        "mirror promote",
        MirrorWork.SPEC,
        MirrorWork::promote,
        PATIENCE,
        kill,
        status -> survivors.incrementAndGet());
    scheduler.runUntilQuiet();
    promoteAndLoad();
    return survivors.get() < 3;
  }

  @Override
  public void close() {
    scheduler.killAll();
    TestFiles.unchecked(
        () -> {
          reader.close();
          return reader;
        });
  }

  /** A mirror that has read an old backup's entries refuses the newest ledger, as it should. */
  private void finish() {
    AtomicInteger status = new AtomicInteger();
    loadMirror(Faults.NONE, status::set);
    scheduler.runUntilQuiet();
    if (status.get() == ErrorCode.WRONG_LEDGER.exitStatus() && east.hasBeenRestored()) {
      west.start(
          "mirror follow", MirrorWork.SPEC, MirrorWork::follow, PATIENCE, Faults.NONE, status::set);
      scheduler.runUntilQuiet();
    }
    assertThat(status).as("the mirror's last load").hasValue(0);
    promoteAndLoad();
  }

  /** Landing still has every file, also those that were rolled back. Only the new one may load. */
  private void promoteAndLoad() {
    AtomicInteger status = new AtomicInteger(-1);
    west.start(
        "mirror promote", MirrorWork.SPEC, MirrorWork::promote, PATIENCE, Faults.NONE, status::set);
    scheduler.runUntilQuiet();
    assertThat(status).as("the promotion").hasValue(0);
    assertThat(files(west)).as("the mirror's files").isEqualTo(files(east));
    assertThat(west.model().erasedIds())
        .as("what the mirror has erased")
        .containsAll(east.model().erasedIds().toList());
    west.checkErased();
    promoted = true;
    west.model().promote();
    FeedFile fresh = primary.land(2);
    west.start(
        "load",
        Load.SPEC,
        context -> Load.landing(context, Optional.empty(), false),
        PATIENCE,
        Faults.NONE,
        status::set);
    scheduler.runUntilQuiet();
    assertThat(status).as("the load after the promotion").hasValue(0);
    assertThat(files(west))
        .isEqualTo(Sets.union(files(east), Set.of(fresh.name() + " " + fresh.checksum())));
    west.checkTable();
  }

  private void loadMirror(Faults faults, IntConsumer exit) {
    Map<PeriodId, Integer> committed =
        Maps.toMap(east.model().periods(), period -> east.model().versions(period).size());
    boolean staleAtStart = east.isLedgerStale();
    west.start(
        "load of the mirror",
        Load.fromUpstream(),
        MirrorWork::load,
        PATIENCE,
        faults,
        status -> {
          west.checkTable();
          if (status == 0 && !staleAtStart && !east.isLedgerStale()) {
            committed.forEach(
                (period, count) -> {
                  List<Set<FeedFile>> versions = east.model().versions(period);
                  assertThat(versions.subList(count - 1, versions.size()))
                      .as("the versions of %s since the mirror's load began", period)
                      .contains(west.model().current(period));
                });
          }
          exit.accept(status);
        });
  }

  /** A reader sees exactly the run that the mark names, which never goes back. */
  private void checkExport(int status) {
    if (promoted) {
      return;
    }
    long entry =
        query("SELECT \"LEDGER_POSITION\" FROM \"restate_exports\"").stream()
            .mapToLong(text -> LedgerPosition.parse(text).entry())
            .max()
            .orElse(0);
    Set<String> served = query("SELECT \"file\" || ' ' || \"checksum\" FROM \"files\"");
    assertThat(entry).as("the entry of the exported run").isGreaterThanOrEqualTo(exported);
    exported = entry;
    assertThat(served)
        .as("the serving table")
        .isEqualTo(entry == 0 ? Set.of() : history.get((int) entry - 1));
    if (status == 0 && !east.isLedgerStale()) {
      assertThat(served).as("the serving table at exit 0").isEqualTo(files(east));
    }
  }

  private Set<String> query(String sql) {
    Set<String> found = new HashSet<>();
    try (Statement statement = reader.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        assertThat(found.add(rows.getString(1))).as("no row is there twice").isTrue();
      }
    } catch (SQLException e) {
      assertThat(e.getSQLState()).as("the table is yet to be created").startsWith("42S");
    }
    return found;
  }

  private static Set<String> files(World world) {
    return world.model().periods().stream()
        .flatMap(period -> world.model().current(period).stream())
        .map(file -> file.name() + " " + file.checksum())
        .collect(toSet());
  }
}
