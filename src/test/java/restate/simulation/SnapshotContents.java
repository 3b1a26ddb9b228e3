package restate.simulation;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import restate.testing.TestFiles;

/** Reads snapshots with Iceberg's own readers. No file changes, so each is read only once. */
final class SnapshotContents {
  private final FileIO io;

  /** The data files that each manifest or manifest list names. */
  private final Map<String, List<String>> named = new HashMap<>();

  private final Map<String, List<String>> manifestsByList = new HashMap<>();
  private final Map<String, List<Record>> rows = new HashMap<>();

  SnapshotContents(FileIO io) {
    this.io = io;
  }

  /** Returns the paths in the store of all files that a table needs. */
  Set<String> needed(TableMetadata table) {
    Set<String> uris = new HashSet<>(Set.of(table.metadataFileLocation()));
    for (Snapshot snapshot : table.snapshots()) {
      uris.add(snapshot.manifestListLocation());
      uris.addAll(dataFiles(table, snapshot));
      uris.addAll(manifestsByList.get(snapshot.manifestListLocation()));
    }
    return uris.stream().map(SnapshotContents::path).collect(toSet());
  }

  static String path(String uri) {
    return uri.substring(uri.indexOf(World.WAREHOUSE));
  }

  /** Returns the paths of the files that have been read, and have such a row. */
  List<String> filesWith(Predicate<Record> test) {
    return Maps.filterValues(rows, all -> all.stream().anyMatch(test)).keySet().stream()
        .map(SnapshotContents::path)
        .toList();
  }

  List<Record> currentRows(TableMetadata table) {
    Snapshot snapshot = table.currentSnapshot();
    return snapshot == null
        ? List.of()
        : dataFiles(table, snapshot).stream()
            .flatMap(file -> rows.computeIfAbsent(file, any -> readRows(table, file)).stream())
            .toList();
  }

  private List<String> dataFiles(TableMetadata table, Snapshot snapshot) {
    String list = snapshot.manifestListLocation();
    if (!named.containsKey(list)) {
      List<ManifestFile> manifests = snapshot.allManifests(io);
      List<String> files = new ArrayList<>();
      for (ManifestFile manifest : manifests) {
        files.addAll(
            named.computeIfAbsent(
                manifest.path(),
                any -> all(ManifestFiles.readPaths(manifest, io, table.specsById()))));
      }
      named.put(list, files);
      manifestsByList.put(list, Lists.transform(manifests, ManifestFile::path));
    }
    return named.get(list);
  }

  private List<Record> readRows(TableMetadata table, String file) {
    ReadBuilder<Record, ?> reader =
        FormatModelRegistry.readBuilder(FileFormat.PARQUET, Record.class, io.newInputFile(file));
    return all(reader.project(table.schema()).build());
  }

  private static <T> List<T> all(CloseableIterable<T> items) {
    return TestFiles.unchecked(
        () -> {
          try (items) {
            return Lists.newArrayList(items);
          }
        });
  }
}
