package restate.table.iceberg.commit;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import restate.table.iceberg.catalog.StorageFileIO;

/**
 * The files that some dropped snapshots had, and that no snapshot of the table has. Iceberg's own
 * search works only within the call that drops them, and reads every manifest of the table.
 *
 * @param content data files and delete files
 */
record UnreachableFiles(Set<String> content, Set<String> manifests, Set<String> lists) {
  /** Passes over manifests and manifest lists of the dropped snapshots that are gone already. */
  static UnreachableFiles of(Table table, List<Snapshot> dropped) throws IOException {
    Set<String> lists = new HashSet<>();
    Map<String, ManifestFile> manifests = new HashMap<>();
    Multiset<String> uses = HashMultiset.create();
    for (Snapshot snapshot : dropped) {
      String list = snapshot.manifestListLocation();
      if (list != null && exists(table, list)) {
        lists.add(list);
        for (ManifestFile manifest : manifestsOf(table, snapshot)) {
          manifests.putIfAbsent(manifest.path(), manifest);
          uses.add(manifest.path());
        }
      }
    }
    // A snapshot has its parent's manifests or new ones, and no older snapshot has those.
    long newest = dropped.stream().mapToLong(Snapshot::sequenceNumber).max().orElse(-1);
    for (Snapshot snapshot : table.snapshots()) {
      if (!manifests.isEmpty()
          && (snapshot.sequenceNumber() <= newest || !hasParent(table, snapshot))) {
        manifestsOf(table, snapshot).forEach(manifest -> manifests.remove(manifest.path()));
      }
    }
    FileKeys keys = new FileKeys();
    Multimap<String, String> content = ArrayListMultimap.create();
    for (ManifestFile manifest : manifests.values()) {
      if (exists(table, manifest.path())) {
        forEachFile(table, manifest, uri -> content.put(keys.of(uri), uri));
      }
    }
    // A data file is in one manifest of a snapshot. So one that all dropped snapshots had has none.
    removeLive(
        table,
        keys,
        content.keySet(),
        manifest ->
            manifest.content() == ManifestContent.DELETES
                || uses.count(manifest.path()) < lists.size());
    return new UnreachableFiles(
        Set.copyOf(content.values()), Set.copyOf(manifests.keySet()), lists);
  }

  /** Begins with the oldest snapshot, which mostly settles it. */
  private static void removeLive(
      Table table, FileKeys keys, Set<String> files, Predicate<ManifestFile> mayHaveAny)
      throws IOException {
    Set<String> read = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (files.isEmpty()) {
        return;
      }
      for (ManifestFile manifest : manifestsOf(table, snapshot)) {
        if (mayHaveAny.test(manifest) && read.add(manifest.path())) {
          forEachFile(table, manifest, uri -> files.remove(keys.of(uri)));
        }
      }
    }
  }

  /** Reads them through a copy, as a snapshot holds on to its manifests. */
  static List<ManifestFile> manifestsOf(Table table, Snapshot snapshot) {
    return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot, false)).allManifests(table.io());
  }

  /** Passes on the path of each live file. */
  static void forEachFile(Table table, ManifestFile manifest, Consumer<String> action)
      throws IOException {
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files.select(List.of("file_path")).forEach(file -> action.accept(file.location()));
    }
  }

  private static boolean hasParent(Table table, Snapshot snapshot) {
    return snapshot.parentId() != null && table.snapshot(snapshot.parentId()) != null;
  }

  private static boolean exists(Table table, String uri) {
    return StorageFileIO.open(table, uri).exists();
  }
}
