package restate.table.iceberg.purge;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.storage.Trashes;
import restate.table.iceberg.catalog.StorageFileIO;

/**
 * What is in the folders to which a table's writers put files, without any table that is below
 * them.
 *
 * @param own the entries in folders that only this table uses, as far as its location tells
 * @param other those in folders that something else may use too
 */
record TableListing(List<FileEntry> own, List<FileEntry> other) {
  private static final String METADATA = "metadata";
  private static final List<String> FOLDER_PROPERTIES =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  static TableListing of(Table table) {
    Location root = StorageFileIO.open(table, table.location());
    Set<Location> folders = new LinkedHashSet<>(List.of(root.child("data"), root.child(METADATA)));
    FOLDER_PROPERTIES.stream()
        .flatMap(key -> Stream.ofNullable(table.properties().get(key)))
        .forEach(uri -> folders.add(StorageFileIO.open(table, uri)));
    // Outside its location, a table with hashed paths has its name in each of them.
    boolean isHashed =
        PropertyUtil.propertyAsBoolean(
            table.properties(), TableProperties.OBJECT_STORE_ENABLED, false);
    Map<Location, FileEntry> own = new LinkedHashMap<>();
    Map<Location, FileEntry> other = new LinkedHashMap<>();
    for (Location folder : folders) {
      boolean isInside = Folders.pathBelow(root, folder).isPresent();
      for (FileEntry entry : withoutOtherTables(Folders.tree(folder), root)) {
        if (isInside
            || !isHashed
            || isMetadata(entry)
            || entry.location().uri().contains("/" + root.name() + "/")) {
          (isInside ? own : other).put(entry.location(), entry);
        }
      }
    }
    // A table that was migrated from Hive has files here.
    root.list().stream()
        .filter(entry -> !entry.isFolder() || entry.name().contains("="))
        .flatMap(entry -> withoutOtherTables(Folders.tree(entry.location()), root).stream())
        .forEach(entry -> other.put(entry.location(), entry));
    other.keySet().removeAll(own.keySet());
    return new TableListing(List.copyOf(own.values()), List.copyOf(other.values()));
  }

  /** Returns what the trashes that this user can read have of the table's folder. */
  static List<FileEntry> inTrash(Table table) {
    Location root = StorageFileIO.open(table, table.location());
    List<FileEntry> found = new ArrayList<>();
    if (root.onDisk().isEmpty() && !ObjectStore.holds(root)) {
      for (Location trash : Trashes.of(root)) {
        try {
          for (Location copy : Trashes.copiesIn(trash, root)) {
            found.addAll(withoutOtherTables(Folders.tree(copy), copy));
          }
        } catch (Failure e) {
          LoggerFactory.getLogger(TableListing.class).debug("Not searched: {}", trash, e);
        }
      }
    }
    return found;
  }

  static boolean isMetadata(FileEntry entry) {
    return entry.name().matches("[^.].*\\.metadata\\.json(\\.gz)?");
  }

  private static List<FileEntry> withoutOtherTables(List<FileEntry> tree, Location root) {
    Set<Location> tables = new HashSet<>();
    for (FileEntry entry : tree) {
      Location folder = entry.location().parent();
      if (entry.name().equals("_delta_log")) {
        tables.add(folder);
      } else if (isMetadata(entry)
          && folder.name().equals(METADATA)
          && !folder.equals(tree.get(0).location())) {
        tables.add(folder.parent());
      }
    }
    tables.remove(root);
    List<String> prefixes = tables.stream().map(folder -> folder.uri() + "/").toList();
    return tree.stream()
        .filter(entry -> prefixes.stream().noneMatch((entry.location().uri() + "/")::startsWith))
        .toList();
  }
}
