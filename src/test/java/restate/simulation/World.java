package restate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import restate.command.CommandRunner;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.LedgerExtension;
import restate.model.PeriodId;
import restate.model.UniqueKey;
import restate.storage.Json;
import restate.storage.Storage;
import restate.storage.TableFolders;
import restate.testing.TestFiles;

/**
 * One table with its folders, its server and its model, all in memory. restate's own code runs in
 * it unchanged.
 */
final class World {
  static final String LANDING = "/landing";
  static final String WAREHOUSE = "/warehouse";

  private final Scheduler scheduler;
  private final Sabotage sabotage;
  private final MemoryStore store;

  private final ProtocolModel model;
  private final SortedMap<String, FeedFile> landed = new TreeMap<>();
  private final String state;
  private final Extensions extensions;
  private final TableUnderTest table;
  private TableSettings settings;

  private Runnable afterEntry = () -> {};
  private IntConsumer afterExit = status -> {};
  private boolean ledgerIsStale;

  private boolean restored;
  private int processes;

  World(
      Scheduler scheduler,
      MemoryStore store,
      TableSettings settings,
      Sabotage sabotage,
      List<Extension> extensions) {
    this.state = settings.state().path();
    this.extensions = new Extensions(extensions);
    this.scheduler = scheduler;
    this.settings = settings;
    this.sabotage = sabotage;
    this.model = new ProtocolModel(settings.shaping().unique().map(UniqueKey::within));
    this.store = store;
    store.listenToLedger(state, this::observe);
    this.table =
        isIceberg()
            ? new IcebergUnderTest(scheduler, store, settings, model, sabotage)
            : new HiveUnderTest(scheduler, store, settings, model, sabotage);
    store.makeFolder(LANDING);
  }

  ProtocolModel model() {
    return model;
  }

  List<FeedFile> landed() {
    return List.copyOf(landed.values());
  }

  HiveUnderTest hive() {
    return (HiveUnderTest) table;
  }

  IcebergUnderTest iceberg() {
    return (IcebergUnderTest) table;
  }

  boolean isIceberg() {
    return settings.isIceberg();
  }

  TableUnderTest table() {
    return table;
  }

  TableSettings settings() {
    return settings;
  }

  /** Gives the commands that start from now on other settings for the same table. */
  void configure(TableSettings other) {
    settings = other;
  }

  boolean writesOwnFiles() {
    return table.periodsShareFiles() || settings.route() == RouteName.DIRECT;
  }

  boolean isLedgerStale() {
    return ledgerIsStale;
  }

  boolean hasBeenRestored() {
    return restored;
  }

  void afterEachEntry(Runnable listener) {
    afterEntry = listener;
  }

  void afterEachExit(IntConsumer listener) {
    afterExit = listener;
  }

  void land(FeedFile file) {
    scheduler.log(file + " lands");
    model.register(file);
    landed.put(file.name(), file);
    store.write(LANDING + "/" + file.name(), file.bytes());
  }

  Map<String, MemoryStore.Node> backUpState() {
    return store.backUp(state);
  }

  /**
   * Puts a backup in place. While it is stale, the model ignores its entries, so the table must not
   * change.
   */
  void restoreState(Map<String, MemoryStore.Node> backup, boolean stale) {
    scheduler.log(stale ? "an old backup is restored" : "the newest state is put back");
    store.restore(state, backup);
    restored = true;
    ledgerIsStale = stale;
  }

  /** Fails if an erased id is in the archive, the rejects or the ledger. */
  void checkErased() {
    List<String> ids = model.erasedIds().toList();
    store
        .backUp(state)
        .forEach(
            (path, node) -> {
              if (node.bytes() != null && path.matches(state + "/(archive|rejects|ledger)/.*")) {
                assertThat(ids).as(path).noneMatch(new String(node.bytes(), UTF_8)::contains);
              }
            });
  }

  /** Fails if a committed version has lost a file that has not expired. */
  void checkArchive() {
    Set<String> paths = store.backUp(state).keySet();
    for (PeriodId period : Iterables.filter(model.periods(), model.cutoffs()::keepsFilesOf)) {
      for (FeedFile file : Iterables.concat(model.versions(period))) {
        String copy = state + "/archive/" + period + "/" + file.checksum();
        assertThat(paths.stream().anyMatch(path -> path.startsWith(copy)))
            .as("the archive has %s", file)
            .isTrue();
      }
    }
  }

  /** Checks what must hold at any moment. */
  void checkTable() {
    table.check();
  }

  /** Checks, besides, what must hold whenever no change is under way. */
  void checkBetweenRuns() {
    checkTable();
    if (model.isAtRest()) {
      table.checkAtRest();
    }
  }

  /** Starts a process, which runs one command and hands its exit status to the callback. */
  void start(
      String commandLine,
      RunSpec spec,
      Consumer<RunContext> work,
      Duration lockWait,
      Faults faults,
      IntConsumer exit) {
    SimulatedProcess process = new SimulatedProcess(state + "-" + ++processes, scheduler, faults);
    Storage storage =
        isIceberg()
            ? new IcebergFileSystem(store, process, this::checkTable)
            : new UnreliableFileSystem(store, process, sabotage, this::checkTable);
    TableContext context =
        new TableContext(
            new TableFolders(settings, storage),
            table.connect(process, storage),
            process,
            (step, subject) -> {},
            extensions,
            List::of);
    process.log("starts: " + commandLine);
    process.start(
        () -> {
          Optional<Failure> failure =
              new CommandRunner(context, false, lockWait, Optional.empty())
                  .run(spec, work)
                  .failure();
          if (!process.isKilled()) {
            int status = failure.map(found -> found.code().exitStatus()).orElse(0);
            process.log(
                "exits "
                    + status
                    + failure
                        .map(found -> ": " + found.getMessage().replace('\n', ' '))
                        .orElse(""));
            afterExit.accept(status);
            exit.accept(status);
          }
        });
  }

  private void observe(byte[] file) {
    Entry entry = TestFiles.unchecked(() -> parse(Json.MAPPER.readTree(file).get("entry")));
    scheduler.log(
        "ledger: "
            + entry.getClass().getSimpleName()
            + (entry instanceof Entry.Intent intent
                ? intent.changes().stream()
                    .map(
                        change ->
                            " "
                                + change.version().kind()
                                + " "
                                + change.period()
                                + " ("
                                + change.version().files().size()
                                + " files)")
                    .collect(joining())
                : ""));
    if (!ledgerIsStale) {
      model.observe(entry);
      afterEntry.run();
    }
  }

  private Entry parse(JsonNode entry) throws IOException {
    for (LedgerExtension<?> extension : extensions.ledgers()) {
      if (extension.id().equals(entry.get("type").asText())) {
        return Json.MAPPER.treeToValue(entry, extension.entryTypes().get(0));
      }
    }
    return Json.MAPPER.treeToValue(entry, Entry.class);
  }
}
