package restate.table.iceberg.load;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import restate.model.RowShape;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.FileCopier;
import restate.table.iceberg.scan.SnapshotReader;

/**
 * Works out the files that go and come when some rows leave a table. A file that has other rows too
 * is written again with those. It serves all tries of one commit, and reads no file twice.
 */
final class CopyOnWriteDelete {
  private final DeleteCondition rows;
  private final RowShape shape;
  private final FileCopier copier;
  private final Map<List<String>, Optional<Swap>> swapsByFiles = new HashMap<>();

  /** One file out, and in its place one with the other rows, if it had any. */
  record Swap(DataFile out, Optional<DataFile> in) {}

  CopyOnWriteDelete(DeleteCondition rows, RowShape shape, TableAttempt attempt) {
    this.rows = rows;
    this.shape = shape;
    this.copier = new FileCopier(attempt, shape);
  }

  /** Looks at the whole table, as another engine may have put a period's rows anywhere. */
  List<Swap> plan(Table table) {
    SnapshotReader reader = new SnapshotReader(table, shape);
    List<Swap> swaps = new ArrayList<>();
    for (FileScanTask task : rows.candidates().apply(reader)) {
      swapsByFiles
          .computeIfAbsent(FileCopier.pathsOf(task), any -> swap(reader, task))
          .ifPresent(swaps::add);
    }
    return swaps;
  }

  private Optional<Swap> swap(SnapshotReader reader, FileScanTask task) {
    DataFile file = task.file().copyWithoutStats();
    return switch (rows.shareOf(reader, task)) {
      case NONE -> Optional.empty();
      case ALL -> Optional.of(new Swap(file, Optional.empty()));
      case SOME ->
          Optional.of(
              new Swap(file, copier.copy(reader.table(), List.of(task), rows.others(shape))));
    };
  }

  /** Adds the snapshot that has these files, and none of the rows that are to go. */
  void commit(Table draft, List<DataFile> added, Consumer<SnapshotUpdate<?>> summary) {
    List<Swap> swaps = plan(draft);
    if (swaps.isEmpty()) {
      AppendFiles append = draft.newAppend();
      added.forEach(append::appendFile);
      summary.accept(append);
      append.commit();
      return;
    }
    OverwriteFiles overwrite = draft.newOverwrite();
    for (Swap swap : swaps) {
      overwrite.deleteFile(swap.out());
      swap.in().ifPresent(overwrite::addFile);
    }
    added.forEach(overwrite::addFile);
    summary.accept(overwrite);
    overwrite.commit();
  }
}
