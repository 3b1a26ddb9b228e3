package restate.table.iceberg.load;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;
import restate.datafile.iceberg.IcebergFileForm;
import restate.datafile.iceberg.TransformKeys;
import restate.datafile.staging.StagedFile;
import restate.datafile.staging.StagingFiles;
import restate.datafile.staging.TableFileForm;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.storage.Workers;
import restate.table.Attempt;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.FileDescriber;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.OwnFiles;

/**
 * The data files of one attempt. They are written in the table's folder under their final names.
 * Only a new table's go through staging, because the catalog chooses its folder when it creates it.
 */
final class StagedData {
  private final IcebergTable table;
  private final Attempt attempt;
  private final IcebergFileForm form;
  private final StagingFiles files;
  private final Location staging;
  private @Nullable TableAttempt output;

  StagedData(IcebergTable table, Attempt attempt) {
    TableFolders folders = table.access().folders();
    this.table = table;
    this.attempt = attempt;
    this.form = table.plannedForm();
    this.files =
        new StagingFiles(
            table.schema().shape(),
            Integer.MAX_VALUE,
            Optional.of(
                new TableFileForm(table.schema().periodColumn(), table.plannedProperties(), form)));
    this.staging = folders.staging().child(folders.stagingPrefix() + attempt.id());
    attempt.onClose(staging::deleteQuietly);
    table
        .access()
        .unlessDryRun(
            () ->
                files.writeTo(
                    table.stored().isPresent() ? output().folder() : staging, OwnFiles::name));
  }

  StagingFiles files() {
    return files;
  }

  /** Returns the attempt's part in the table, which must exist by now. */
  TableAttempt output() {
    if (output == null) {
      output = TableAttempt.begin(table.committer(), table.name(), attempt);
    }
    return output;
  }

  /** Brings these periods' files to the table's folder, and describes them for its manifests. */
  List<DataFile> describe(Table claimed, List<PeriodId> periods) {
    bringIn();
    PartitionSpec spec = specIn(claimed);
    TransformKeys keys = form.keys(table.schema().shape());
    FileDescriber describer = new FileDescriber(claimed, table.schema().shape().eventTime());
    TableAttempt target = output();
    List<Supplier<DataFile>> all = new ArrayList<>();
    for (PeriodId period : periods) {
      for (StagedFile file : files.files(period)) {
        String name = OwnFiles.name(period, file.number());
        FileEntry entry =
            new FileEntry(target.folder().child(name), false, file.size(), 0, FileEntry.NO_MARK);
        all.add(
            () ->
                describer.describe(
                    entry, target.uriOf(name), spec, keys.partition(file.eventKey(), period)));
      }
    }
    return Workers.map(all, Supplier::get);
  }

  /** A file that was written elsewhere, as a task's is too, has the rights of that place. */
  private void bringIn() {
    boolean isStaged = output == null;
    Location folder = output().folder();
    if (isStaged) {
      Folders.moveFiles(
          staging.list().stream()
              .collect(toMap(FileEntry::location, file -> folder.child(file.name()))));
    }
    if ((isStaged || files.sharesPartitions()) && !files.files().isEmpty()) {
      FolderRights.copyFrom(folder, folder.list());
    }
  }

  /** Fails unless the table has the fields and the spec for which the files were written. */
  private PartitionSpec specIn(Table claimed) {
    Schema schema = SchemaParser.fromJson(form.schema());
    PartitionSpec spec = PartitionSpecParser.fromJson(schema, form.spec());
    return claimed.specs().values().stream()
        .filter(spec::compatibleWith)
        .filter(
            any ->
                schema.idToName().keySet().stream()
                    .allMatch(id -> fits(schema, claimed.schema(), id)))
        .max(Comparator.comparing(found -> found.specId() == spec.specId()))
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.ICEBERG_FAILED,
                    "The columns of "
                        + table.name()
                        + " have changed while its new files were written. No row was changed.\nRun the command again."));
  }

  /** An earlier run's request may have created the table late, and with other types. */
  private static boolean fits(Schema written, Schema stored, int id) {
    if (!written.findColumnName(id).equals(stored.findColumnName(id))) {
      return false;
    }
    Type from = written.findType(id);
    Type to = stored.findType(id);
    return to.isPrimitiveType()
        ? TypeUtil.isPromotionAllowed(from, to.asPrimitiveType())
        : from.typeId() == to.typeId();
  }
}
