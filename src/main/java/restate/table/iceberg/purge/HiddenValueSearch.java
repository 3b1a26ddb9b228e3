package restate.table.iceberg.purge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import restate.datafile.iceberg.IcebergNames;
import restate.error.Pause;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PartitionKeys;
import restate.model.RowBatch;
import restate.storage.Workers;
import restate.table.iceberg.catalog.CatalogErrors;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.table.iceberg.core.FileCopier;
import restate.table.iceberg.scan.FileRows;
import restate.table.iceberg.schema.IcebergTypes;

/**
 * Finds the {@link HiddenValues} in each new state of a table, and reads no file twice unless its
 * deletes change.
 */
final class HiddenValueSearch {
  private final FileSearch search;
  private final TargetFields fields;
  private final Map<List<Object>, Finding> findings = new ConcurrentHashMap<>();

  private record Finding(boolean isHidden, boolean isVisible) {}

  /** What a file's live rows have. */
  private static final class Shown {
    long rows;
    long values;
    boolean isUnsearched;
  }

  HiddenValueSearch(FileSearch search) {
    this.search = search;
    this.fields = search.fields();
  }

  HiddenValues find(Table table) throws IOException {
    HiddenValues found = new HiddenValues(new ArrayList<>(), deleteFiles(table), new TreeSet<>());
    Set<String> leaving = found.deletes().stream().map(DeleteFile::location).collect(toSet());
    List<FileScanTask> tasks;
    try (CloseableIterable<FileScanTask> all = table.newScan().planFiles()) {
      tasks = Lists.newArrayList(all);
    }
    List<Finding> all = Workers.map(tasks, task -> findingOf(table, task, leaving));
    for (int at = 0; at < tasks.size(); at++) {
      if (all.get(at).isHidden()) {
        found.data().add(tasks.get(at));
      }
      if (all.get(at).isVisible()) {
        found.visible().add(tasks.get(at).file().location());
      }
    }
    return found;
  }

  /** A scan would miss those that no longer apply to any data file. */
  private List<DeleteFile> deleteFiles(Table table) throws IOException {
    List<DeleteFile> found = new ArrayList<>();
    Snapshot current = table.currentSnapshot();
    for (ManifestFile manifest :
        current == null ? List.<ManifestFile>of() : current.deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> files =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : files) {
          if (isNamed(table, file) || search.verdict(file.location()).mayHaveValue()) {
            found.add(file);
          }
        }
      }
    }
    return found;
  }

  private Finding findingOf(Table table, FileScanTask task, Set<String> leaving) {
    List<Object> key = List.of(FileCopier.pathsOf(task), table.schema().schemaId());
    Finding known = findings.get(key);
    if (known == null) {
      boolean losesDeletes =
          task.deletes().stream().map(DeleteFile::location).anyMatch(leaving::contains);
      known =
          CatalogErrors.attempt(
              "search " + Wording.printable(task.file().location()),
              () -> examine(table, task, losesDeletes));
      findings.put(key, known);
    }
    return known;
  }

  private Finding examine(Table table, FileScanTask task, boolean losesDeletes) throws IOException {
    Pause.checkInterrupted();
    DataFile file = task.file();
    StoredRows stored =
        search.rowsOf(file, StorageFileIO.open(table, file.location()).statExisting());
    List<Types.NestedField> current =
        table.schema().columns().stream()
            .filter(field -> fields.columnOf(field.fieldId()).isPresent())
            .toList();
    boolean isNamed = isNamed(table, file);
    boolean showsAll =
        task.deletes().isEmpty()
            && Lists.transform(current, Types.NestedField::fieldId)
                .containsAll(stored.columns(fields).keySet());
    if (showsAll && !isNamed && current.stream().noneMatch(this::isUnsearched)) {
      return new Finding(false, false);
    }
    Shown shown = show(table, task, current);
    boolean hidesRows = shown.rows < file.recordCount();
    return new Finding(
        (hidesRows && (losesDeletes || isNamed))
            || (!showsAll && stored.count(fields, shown.values + 1) > shown.values),
        shown.isUnsearched
            || (isNamed && shown.rows > 0 && shown.values == 0 && fields.target().concerns("")));
  }

  private Shown show(Table table, FileScanTask task, List<Types.NestedField> current) {
    List<Column> columns = new ArrayList<>(IcebergTypes.columns(new Schema(current)));
    columns.add(new Column(PartitionKeys.PROCESS_TIME, ColumnType.STRING));
    Shown shown = new Shown();
    new FileRows(table)
        .read(
            task,
            columns,
            rows -> {
              shown.rows += rows.size();
              rows.forEachRun(
                  current.size(),
                  (period, run) -> {
                    for (int at = 0;
                        at < current.size()
                            && fields.target().concerns(Strings.nullToEmpty(period));
                        at++) {
                      count(run, at, current.get(at), shown);
                    }
                  });
            });
    return shown;
  }

  private void count(RowBatch rows, int at, Types.NestedField field, Shown shown) {
    String column = fields.columnOf(field.fieldId()).orElseThrow();
    for (int row = 0; row < rows.size(); row++) {
      Object value = rows.value(row, at);
      if (value != null && fields.target().isIn(column, value)) {
        shown.values++;
        shown.isUnsearched |= isUnsearched(field) && fields.target().isSurelyIn(column, value);
      }
    }
  }

  private boolean isUnsearched(Types.NestedField field) {
    return fields
        .target()
        .isUnsearched(fields.columnOf(field.fieldId()).orElseThrow(), IcebergNames.ofColumn(field));
  }

  private boolean isNamed(Table table, ContentFile<?> file) {
    List<PartitionField> keys = requireNonNull(table.specs().get(file.specId())).fields();
    return fields.isInPath(file.location())
        || IntStream.range(0, keys.size())
            .anyMatch(
                at -> fields.isIn(keys.get(at).fieldId(), file.partition().get(at, Object.class)));
  }
}
