package restate.extension.delta;

import com.google.common.collect.Lists;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.error.Failure;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * The files of a Delta log, for what its newest version does not tell. Kernel's checkpoints drop
 * the removals of the checkpoint before, so this class reads the commits themselves.
 */
final class LogHistory {
  /** A file that belongs to one version. On a disk, Hadoop keeps a hidden checksum beside it. */
  private static final Pattern VERSIONED = Pattern.compile("\\.?([0-9]{20})\\..*");

  private static final Pattern COMMIT = Pattern.compile("[0-9]{20}\\.json");
  private static final Pattern CHECKPOINT =
      Pattern.compile("[0-9]{20}\\.checkpoint\\.(.*\\.)?parquet");
  private static final StructType ADD =
      new StructType().add("path", StringType.STRING).add("stats", StringType.STRING);
  private static final StructType ACTIONS =
      new StructType().add("add", ADD).add("remove", ADD.add("deletionTimestamp", LongType.LONG));

  private final DeltaLog log;
  private final Location folder;
  private final List<FileEntry> entries;

  /**
   * The addition or removal of a data file.
   *
   * @param removed when it was removed, or empty for an addition
   * @param statistics as JSON
   */
  record Action(String path, Optional<Instant> removed, Optional<String> statistics) {}

  LogHistory(DeltaLog log) {
    this.log = log;
    this.folder = log.folder().child("_delta_log");
    this.entries = folder.list().stream().sorted(Comparator.comparing(FileEntry::name)).toList();
  }

  /** Visits the actions of every commit, and of the checkpoints that stand for deleted commits. */
  void forEach(Consumer<Action> visitor) {
    long oldest =
        entries.stream()
            .filter(LogHistory::isCommit)
            .mapToLong(LogHistory::version)
            .min()
            .orElse(Long.MAX_VALUE);
    long firstWhole =
        entries.stream()
            .filter(LogHistory::isCheckpoint)
            .mapToLong(LogHistory::version)
            .filter(version -> oldest > 0 && version >= oldest)
            .min()
            .orElse(oldest);
    for (FileEntry entry : entries) {
      if (isCommit(entry) || (isCheckpoint(entry) && version(entry) <= firstWhole)) {
        log.attempt("read", () -> read(entry, visitor));
      }
    }
  }

  /** Returns when each file was last removed. */
  Map<String, Instant> removals() {
    Map<String, Instant> removals = new HashMap<>();
    forEach(action -> action.removed().ifPresent(time -> removals.put(action.path(), time)));
    return removals;
  }

  /**
   * Returns whether the newest version's commit or checkpoint has statistics of removed files. A
   * trim keeps both, so a {@link DeltaLog#commitWithoutCheckpoint} must follow them first.
   */
  boolean newestQuotesRemovedFiles() {
    List<Action> actions = new ArrayList<>();
    entries.stream()
        .filter(
            entry -> (isCommit(entry) || isCheckpoint(entry)) && version(entry) == log.version())
        .forEach(entry -> log.attempt("read", () -> read(entry, actions::add)));
    return actions.stream()
        .anyMatch(action -> action.removed().isPresent() && action.statistics().isPresent());
  }

  /**
   * Makes the newest version the first, as Delta's own cleanup of a log does. No commit is ever
   * rewritten: the protocol forbids that, and a commit's modification time is its version's time.
   * Nor is a checkpoint in use, so the newest version can be read wherever this is stopped.
   */
  void trim(FencedDeleter deleter) {
    deleter.deleteIn(folder, entry -> entry.name().equals("_last_checkpoint"));
    if (!log.hasCheckpoint()) {
      writeCheckpoint(deleter);
    }
    List<FileEntry> older =
        entries.stream()
            .filter(entry -> version(entry) >= 0 && version(entry) < log.version())
            .toList();
    deleter.lockCheck().run();
    // The first checkpoint and the commits go last, since a repeat finds its work in those.
    Stream.concat(
            Lists.reverse(older).stream().filter(entry -> !isCommit(entry)),
            older.stream().filter(LogHistory::isCommit))
        .forEach(entry -> entry.location().delete());
  }

  /** Deletes the drafts of commits and checkpoints that killed writers left. */
  void deleteDrafts(FencedDeleter deleter) {
    deleter.deleteIn(
        folder, entry -> entry.name().matches("\\..*\\.tmp.*") || entry.location().isDraft());
  }

  private void writeCheckpoint(FencedDeleter deleter) {
    Predicate<FileEntry> fragment =
        entry -> version(entry) == log.version() && entry.name().contains(".checkpoint.");
    deleter.deleteIn(folder, fragment);
    try {
      log.writeCheckpointWithoutRemovals();
    } catch (Failure e) {
      // On S3, Kernel writes in place, and a failure may leave a file that lacks some actions.
      deleter.deleteIn(folder, fragment);
      throw e;
    }
  }

  private FileEntry read(FileEntry entry, Consumer<Action> visitor) throws IOException {
    Engine engine = log.engine();
    CloseableIterator<FileStatus> file =
        DeltaLog.only(FileStatus.of(entry.location().uri(), entry.size(), entry.modified()));
    try (CloseableIterator<ColumnarBatch> batches =
        isCommit(entry)
            ? engine.getJsonHandler().readJsonFiles(file, ACTIONS, Optional.empty())
            : engine
                .getParquetHandler()
                .readParquetFiles(file, ACTIONS, Optional.empty())
                .map(FileReadResult::getData)) {
      while (batches.hasNext()) {
        try (CloseableIterator<Row> rows = batches.next().getRows()) {
          rows.forEachRemaining(row -> action(row).ifPresent(visitor));
        }
      }
    }
    return entry;
  }

  private static Optional<Action> action(Row row) {
    boolean removes = !row.isNullAt(1);
    if (!removes && row.isNullAt(0)) {
      return Optional.empty();
    }
    Row file = row.getStruct(removes ? 1 : 0);
    return Optional.of(
        new Action(
            LogPaths.decode(file.getString(0)),
            removes
                ? Optional.of(Instant.ofEpochMilli(file.isNullAt(2) ? 0 : file.getLong(2)))
                : Optional.empty(),
            file.isNullAt(1) ? Optional.empty() : Optional.of(file.getString(1))));
  }

  private static boolean isCommit(FileEntry entry) {
    return COMMIT.matcher(entry.name()).matches();
  }

  /** An empty file is what a killed writer left. Readers pass over it. */
  private static boolean isCheckpoint(FileEntry entry) {
    return CHECKPOINT.matcher(entry.name()).matches() && entry.size() > 0;
  }

  /** Returns -1 for a file that belongs to no version. */
  private static long version(FileEntry entry) {
    Matcher name = VERSIONED.matcher(entry.name());
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }
}
