package restate.table.iceberg.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import restate.model.RowShape;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.FileCopier;

/**
 * Gives a draft a current snapshot that has the same rows, and keeps no unwanted value out of
 * sight.
 */
final class SnapshotRewriter {
  private final TableAttempt attempt;
  private final FileCopier copier;
  private final Map<List<String>, Optional<DataFile>> copies = new HashMap<>();

  SnapshotRewriter(TableAttempt attempt, RowShape shape) {
    this.attempt = attempt;
    this.copier = new FileCopier(attempt, shape);
  }

  /** A new file is younger than every delete file, so none of those applies to it. */
  void rewriteFiles(Table draft, HiddenValues hidden) {
    if (hidden.isEmpty()) {
      return;
    }
    RewriteFiles rewrite =
        draft.newRewrite().validateFromSnapshot(draft.currentSnapshot().snapshotId());
    for (FileScanTask task : hidden.data()) {
      rewrite.deleteFile(task.file());
      copies
          .computeIfAbsent(FileCopier.pathsOf(task), any -> copier.copy(draft, List.of(task)))
          .ifPresent(rewrite::addFile);
    }
    hidden.deletes().forEach(rewrite::deleteFile);
    attempt.named(rewrite, Optional.empty()).commit();
  }

  /** Writes these manifests of the current snapshot again, without the entries of removed files. */
  void rewriteManifests(Table draft, List<ManifestFile> manifests, ManifestRecords records)
      throws IOException {
    if (manifests.isEmpty()) {
      return;
    }
    Set<ManifestFile> chosen = Set.copyOf(manifests);
    RewriteManifests rewrite =
        draft.rewriteManifests().rewriteIf(chosen::contains).clusterBy(file -> "");
    for (ManifestFile manifest : manifests) {
      if (manifest.content() == ManifestContent.DELETES) {
        rewrite.deleteManifest(manifest);
        if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
          rewrite.addManifest(copyOfDeletes(draft, manifest, records));
        }
      }
    }
    attempt.named(rewrite, Optional.empty()).commit();
  }

  /** Iceberg rewrites only the manifests of data files by itself. */
  private static ManifestFile copyOfDeletes(
      Table draft, ManifestFile manifest, ManifestRecords records) throws IOException {
    Map<String, Long> addedBy = new HashMap<>();
    for (ManifestRecords.FileRecord entry : records.read(draft.io().newInputFile(manifest))) {
      addedBy.put(entry.path(), requireNonNullElse(entry.snapshot(), manifest.snapshotId()));
    }
    TableOperations operations = ((HasTableOperations) draft).operations();
    ManifestWriter<DeleteFile> writer =
        ManifestFiles.writeDeleteManifest(
            operations.current().formatVersion(),
            draft.specs().get(manifest.partitionSpecId()),
            draft
                .io()
                .newOutputFile(operations.metadataFileLocation(UUID.randomUUID() + "-m0.avro")),
            null);
    try (writer;
        ManifestReader<DeleteFile> files =
            ManifestFiles.readDeleteManifest(manifest, draft.io(), draft.specs())) {
      for (DeleteFile file : files) {
        writer.existing(
            file,
            requireNonNull(addedBy.get(file.location())),
            file.dataSequenceNumber(),
            file.fileSequenceNumber());
      }
    }
    return writer.toManifestFile();
  }
}
