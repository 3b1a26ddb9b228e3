package restate.table.iceberg.purge;

import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.error.Pause;
import restate.storage.FileEntry;
import restate.storage.Location;

/** The {@code metadata.json} files beside a table's current one. */
final class MetadataFiles {
  private final BaseTable table;
  private final TableMetadata current;
  private final FileSearch search;
  private final Map<Location, Boolean> quoting = new HashMap<>();
  private final Set<Location> superseded = new HashSet<>();
  private final Map<Long, Snapshot> expired = new HashMap<>();
  private final Set<String> formerStatistics = new HashSet<>();
  private boolean hasAnotherTables;

  /** The files must have been listed before the table was loaded. */
  MetadataFiles(BaseTable table, FileSearch search, List<FileEntry> listed) {
    this.table = table;
    this.current = table.operations().current();
    this.search = search;
    Set<String> logged =
        current.previousFiles().stream().map(entry -> nameOf(entry.file())).collect(toSet());
    listed.stream()
        .filter(TableListing::isMetadata)
        .forEach(file -> read(file.location(), logged.contains(file.name())));
  }

  /** Returns whether a file has an unwanted value, or empty if it is no readable metadata. */
  Optional<Boolean> hasValue(Location file) {
    return Optional.ofNullable(quoting.get(file));
  }

  /**
   * Returns true for a file of this table that is not the current one, and can never become that.
   */
  boolean isSuperseded(Location file) {
    return superseded.contains(file);
  }

  /** Returns true if another table has, or has had, the same folder. */
  boolean isFolderShared() {
    return hasAnotherTables;
  }

  /**
   * Returns the files of the snapshots that the log still knows, and the table no longer has. Some
   * engines expire snapshots without deleting a file.
   */
  Set<String> formerFiles() {
    Set<String> files = new HashSet<>(formerStatistics);
    for (Snapshot snapshot : expired.values()) {
      Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(files::add);
      for (ManifestFile manifest : unlessGone(() -> snapshot.allManifests(table.io()))) {
        if (files.add(manifest.path())) {
          unlessGone(() -> search.manifests().read(table.io().newInputFile(manifest)))
              .forEach(entry -> files.add(entry.path()));
        }
      }
    }
    return files;
  }

  private void read(Location file, boolean isLogged) {
    Pause.checkInterrupted();
    TableMetadata metadata;
    try {
      metadata = TableMetadataParser.read(table.io(), file.uri());
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(MetadataFiles.class).debug("Not read as metadata: {}", file, e);
      return;
    }
    quoting.put(file, search.fields().isIn(metadata));
    if (!Objects.equals(metadata.uuid(), current.uuid())) {
      hasAnotherTables = true;
      return;
    }
    // A writer can commit only a file that follows the current one.
    String now = nameOf(current.metadataFileLocation());
    if (!file.name().equals(now)
        && metadata.previousFiles().stream().noneMatch(entry -> nameOf(entry.file()).equals(now))) {
      superseded.add(file);
    }
    if (isLogged) {
      metadata.snapshots().stream()
          .filter(snapshot -> current.snapshot(snapshot.snapshotId()) == null)
          .forEach(snapshot -> expired.putIfAbsent(snapshot.snapshotId(), snapshot));
      metadata.statisticsFiles().forEach(one -> formerStatistics.add(one.path()));
      metadata.partitionStatisticsFiles().forEach(one -> formerStatistics.add(one.path()));
    }
  }

  private static <T> List<T> unlessGone(Supplier<List<T>> reading) {
    try {
      return reading.get();
    } catch (NotFoundException e) {
      return List.of();
    }
  }

  private static String nameOf(@Nullable String uri) {
    return uri == null ? "" : uri.substring(uri.lastIndexOf('/') + 1);
  }
}
