package restate.extension.delta;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.Table;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionBuilder;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.replay.CreateCheckpointIterator;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.transaction.UpdateTableTransactionBuilder;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.HadoopStorage;
import restate.storage.Location;

/**
 * A snapshot of a Delta table's log. Delta Kernel's public API can neither remove a file nor change
 * a schema without column mapping, so this class, and no other, uses Kernel's internal action
 * classes.
 */
final class DeltaLog {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaLog.class);
  private static final String WRITER = "restate";

  private final Location folder;
  private final Engine engine;
  private final Optional<Snapshot> snapshot;

  /** One commit. Its transaction, an id and a number, makes a repeat of the commit fail. */
  record Commit(
      StructType schema,
      List<String> keys,
      Map<String, String> properties,
      Optional<Map.Entry<String, Long>> transaction,
      List<DeltaFile> added,
      Set<String> removed,
      Instant time) {}

  DeltaLog(Location folder) {
    this.folder = folder;
    this.engine = DefaultEngine.create(HadoopStorage.settings());
    this.snapshot = attempt("read", this::load);
  }

  Location folder() {
    return folder;
  }

  Engine engine() {
    return engine;
  }

  /** Returns the Delta version, or -1 if there is no table. */
  long version() {
    return snapshot.map(Snapshot::getVersion).orElse(-1L);
  }

  Optional<StructType> schema() {
    return snapshot.map(Snapshot::getSchema);
  }

  List<String> keys() {
    return snapshot.map(Snapshot::getPartitionColumnNames).orElse(List.of());
  }

  Map<String, String> properties() {
    return snapshot.map(Snapshot::getTableProperties).orElse(Map.of());
  }

  Optional<Long> transaction(String id) {
    return attempt(
        "read", () -> snapshot.flatMap(table -> table.getLatestTransactionVersion(engine, id)));
  }

  /** Returns the transaction that the version before this one had. */
  Optional<Long> previousTransaction(String id) {
    if (version() <= 0) {
      return Optional.empty();
    }
    SnapshotBuilder previous = TableManager.loadSnapshot(folder.uri()).atVersion(version() - 1);
    return attempt("read", () -> previous.build(engine).getLatestTransactionVersion(engine, id));
  }

  /** Lists the data files. The row count is -1 if another writer deleted rows or gave no count. */
  List<DeltaFile> files() {
    List<DeltaFile> files = new ArrayList<>();
    forEachFile(true, add -> files.add(describe(add)));
    return files;
  }

  /**
   * Commits, or fails with {@link ErrorCode#DELTA_CONFLICT} if another writer has done so first.
   */
  long commit(Commit commit) {
    TransactionCommitResult result = commitWithoutCheckpoint(commit);
    // Skip the checksum files, which Kernel would compute from the table's earlier schema.
    result.getPostCommitHooks().stream()
        .filter(hook -> hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT)
        .forEach(this::checkpoint);
    return result.getVersion();
  }

  /** Commits without a checkpoint, in which Kernel would repeat the statistics of removed files. */
  TransactionCommitResult commitWithoutCheckpoint(Commit commit) {
    List<Row> actions = new ArrayList<>();
    snapshot.ifPresent(table -> actions.addAll(alter(table, commit)));
    if (!commit.removed().isEmpty()) {
      // A removal needs no statistics, and an erasure must not have to clean its own commit.
      forEachFile(
          false,
          add -> {
            if (commit.removed().contains(LogPaths.decode(add.getPath()))) {
              actions.add(
                  SingleAction.createRemoveFileSingleAction(
                      add.toRemoveFileRow(true, Optional.of(commit.time().toEpochMilli()))));
            }
          });
    }
    Stream<Row> added = commit.added().stream().map(file -> add(file, commit.schema()));
    CloseableIterator<Row> all =
        Utils.toCloseableIterator(Stream.concat(actions.stream(), added).iterator());
    return attempt(
        "commit to", () -> begin(commit).commit(engine, CloseableIterable.inMemoryIterable(all)));
  }

  /** Returns whether this version is read from a checkpoint of its own. */
  boolean hasCheckpoint() {
    Optional<Long> newest = snapshot.orElseThrow().getLogSegment().getCheckpointVersionOpt();
    return newest.equals(Optional.of(version()));
  }

  /**
   * Writes the checkpoint of this version, which must have none, and names no removed file in it.
   */
  void writeCheckpointWithoutRemovals() {
    Snapshot table = snapshot.orElseThrow();
    attempt(
        "write a checkpoint of",
        () -> {
          try (CreateCheckpointIterator actions =
              new CreateCheckpointIterator(engine, table.getLogSegment(), Long.MAX_VALUE)) {
            engine
                .getParquetHandler()
                .writeParquetFileAtomically(
                    FileNames.checkpointFileSingular(table.getLogPath(), version()).toString(),
                    actions);
          }
          return this;
        });
  }

  static <T> CloseableIterator<T> only(T item) {
    return Utils.singletonCloseableIterator(item);
  }

  /** Runs Kernel code, and turns its mostly generic unchecked exceptions into failures. */
  @CanIgnoreReturnValue
  <T> T attempt(String verb, Location.Access<T> work) {
    try {
      return work.run();
    } catch (ConcurrentWriteException | MaxCommitRetryLimitReachedException e) {
      if (Throwables.getCausalChain(e).stream()
          .anyMatch(
              cause ->
                  cause.getClass().getSimpleName().matches("FileAlreadyExists.*|Concurrent.*"))) {
        throw conflict(e);
      }
      throw failure(verb, e);
    } catch (IOException | RuntimeException e) {
      Throwables.throwIfInstanceOf(e, Failure.class);
      throw failure(verb, e);
    }
  }

  Failure conflict(@Nullable Throwable cause) {
    return new Failure(
        ErrorCode.DELTA_CONFLICT,
        "Another writer has just committed to the Delta table in "
            + folder
            + ". Its commit stands.",
        cause);
  }

  private Failure failure(String verb, Exception cause) {
    return new Failure(
        ErrorCode.STORAGE_FAILED,
        "Cannot "
            + verb
            + " the Delta table in "
            + folder
            + ": "
            + Wording.printable(Failure.reason(cause)),
        cause);
  }

  /**
   * Begins a transaction without retries, as Kernel would rebase it onto another writer's commit.
   */
  private Transaction begin(Commit commit) {
    if (snapshot.isPresent()) {
      UpdateTableTransactionBuilder update =
          snapshot.get().buildUpdateTableTransaction(WRITER, Operation.WRITE).withMaxRetries(0);
      commit.transaction().ifPresent(id -> update.withTransactionId(id.getKey(), id.getValue()));
      return update.build(engine);
    }
    // Only this older builder gives a first commit a transaction id.
    TransactionBuilder create =
        Table.forPath(engine, folder.uri())
            .createTransactionBuilder(engine, WRITER, Operation.CREATE_TABLE)
            .withSchema(engine, commit.schema())
            .withPartitionColumns(engine, commit.keys())
            .withTableProperties(engine, commit.properties())
            .withMaxRetries(0);
    commit
        .transaction()
        .ifPresent(id -> create.withTransactionId(engine, id.getKey(), id.getValue()));
    Transaction transaction = create.build(engine);
    if (transaction.getReadTableVersion() >= 0) {
      throw new ConcurrentWriteException();
    }
    return transaction;
  }

  private Row add(DeltaFile file, StructType schema) {
    Map<String, @Nullable String> keys = new HashMap<>();
    file.keys().forEach((key, value) -> keys.put(key, Strings.emptyToNull(value)));
    return SingleAction.createAddFileSingleAction(
        AddFile.createAddFileRow(
            schema,
            LogPaths.encode(file.path()),
            VectorUtils.stringStringMapValue(keys),
            file.size(),
            file.modified(),
            true,
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            file.statistics()));
  }

  private void checkpoint(PostCommitHook hook) {
    try {
      hook.threadSafeInvoke(engine);
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "The Delta table got no checkpoint this time: {}", Wording.printable(Failure.reason(e)));
    }
  }

  private void forEachFile(boolean withStatistics, Consumer<AddFile> visitor) {
    if (snapshot.isEmpty()) {
      return;
    }
    attempt(
        "read",
        () -> {
          try (CloseableIterator<Row> rows =
              Utils.intoRows(
                  snapshot.get().getScanBuilder().build().getScanFiles(engine, withStatistics))) {
            rows.map(row -> new AddFile(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)))
                .forEachRemaining(visitor);
          }
          return this;
        });
  }

  private Optional<Snapshot> load() {
    try {
      return Optional.of(TableManager.loadSnapshot(folder.uri()).build(engine));
    } catch (TableNotFoundException e) {
      return Optional.empty();
    }
  }

  /** Returns the actions that give the table the commit's schema and properties. */
  private static List<Row> alter(Snapshot table, Commit commit) {
    Metadata old = table.getMetadata();
    Metadata next = old.withNewSchema(commit.schema()).withMergedConfiguration(commit.properties());
    List<Row> actions = new ArrayList<>();
    if (!next.getSchema().equals(old.getSchema())
        || !next.getConfiguration().equals(old.getConfiguration())) {
      actions.add(SingleAction.createMetadataSingleAction(next.toRow()));
      TableFeatures.autoUpgradeProtocolBasedOnMetadata(next, List.of(), table.getProtocol())
          .map(upgrade -> SingleAction.createProtocolSingleAction(upgrade._1.toRow()))
          .ifPresent(actions::add);
    }
    return actions;
  }

  private static DeltaFile describe(AddFile add) {
    Map<String, String> keys = VectorUtils.toJavaMap(add.getPartitionValues());
    return new DeltaFile(
        LogPaths.decode(add.getPath()),
        Maps.filterValues(keys, Objects::nonNull),
        add.getSize(),
        add.getModificationTime(),
        add.getDeletionVector().isPresent() ? -1 : add.getNumRecords().orElse(-1L),
        Optional.empty());
  }
}
