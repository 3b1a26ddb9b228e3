package restate.table.iceberg.commit;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import restate.config.CatalogSettings;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.iceberg.catalog.StorageFileIO;

/**
 * The metadata files that Iceberg loses track of: those of commits that failed, and old ones whose
 * deletion was cut short. The name of such a file does not say which attempt wrote it.
 */
final class StrayMetadata {
  private static final Pattern NAME = Pattern.compile("([0-9]{5,9})-[0-9a-f-]+\\.metadata\\.json");

  private StrayMetadata() {}

  /**
   * Deletes them, if the table keeps only its latest files. A commit that can still succeed has a
   * higher version than the table, so its file stays. A REST server's files are its own business.
   */
  static void delete(BaseTable table, CatalogSettings catalog) {
    TableMetadata metadata = table.operations().current();
    if (catalog.type() == CatalogSettings.Type.REST
        || !SnapshotRetention.allowsDeletion(table)
        || !metadata.propertyAsBoolean(
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED_DEFAULT)) {
      return;
    }
    Location current = StorageFileIO.open(table, metadata.metadataFileLocation());
    Set<String> tracked = new HashSet<>(Set.of(current.name()));
    metadata
        .previousFiles()
        .forEach(old -> tracked.add(StorageFileIO.open(table, old.file()).name()));
    int newest = versionOf(current.name()).orElse(-1);
    Multimap<Optional<String>, Location> byTable = ArrayListMultimap.create();
    for (String name : current.parent().names()) {
      Location file = current.parent().child(name);
      if (versionOf(name).filter(version -> version <= newest).isPresent()
          && !tracked.contains(name)) {
        file.readIfExists().ifPresent(json -> byTable.put(uuidIn(json), file));
      }
    }
    byTable.removeAll(Optional.of("" + metadata.uuid())).forEach(Location::delete);
    // A file that is cut short may be one that another table in this folder is still writing.
    if (byTable.keySet().stream().noneMatch(Optional::isPresent)) {
      byTable.values().forEach(Location::delete);
    }
  }

  private static Optional<Integer> versionOf(String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches() ? Optional.of(Integer.valueOf(parts.group(1))) : Optional.empty();
  }

  /** Returns empty for a file that is cut short. */
  private static Optional<String> uuidIn(byte[] json) {
    return Json.parse(json, JsonNode.class).map(content -> content.path("table-uuid").asText());
  }
}
