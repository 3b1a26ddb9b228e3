package restate.simulation;

import static java.util.stream.Collectors.joining;
import static restate.simulation.SqlText.find;
import static restate.simulation.SqlText.literals;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.storage.Location;

/** The columns, keys and properties of the one table of a {@link MemoryHive}. */
final class MemoryMetastore {
  private static final int TABLE_NOT_FOUND = 10_001;

  private final String table;
  private final Location folder;
  private final Map<String, String> properties = new TreeMap<>();
  private final Map<String, String> columns = new LinkedHashMap<>();
  private final List<String> keys = new ArrayList<>();

  MemoryMetastore(String table, Location folder) {
    this.table = table;
    this.folder = folder;
  }

  Map<String, String> properties() {
    return properties;
  }

  Location folder() {
    return folder;
  }

  /** Returns the names and types of the columns that data files have. */
  Map<String, String> columns() {
    return columns;
  }

  List<String> keys() {
    return keys;
  }

  /**
   * Returns the keys that come from the event time. The others are a column or the process time.
   */
  List<String> timeKeys() {
    return keys.stream().filter(key -> key.equals("dt") || key.startsWith("event_")).toList();
  }

  boolean purges() {
    return "true".equals(properties.get("external.table.purge"));
  }

  /** Returns a partition's values by their keys, in order. */
  Map<String, String> keysOf(Partition partition) {
    Map<String, String> values = new LinkedHashMap<>();
    Iterator<String> next = partition.values().iterator();
    keys.forEach(
        key ->
            values.put(
                key, key.equals(PartitionKeys.PROCESS_TIME) ? partition.period() : next.next()));
    return values;
  }

  /** Returns the partition whose keys have these values, among others. */
  Partition partition(Map<String, String> values) {
    boolean byPeriod = keys.contains(PartitionKeys.PROCESS_TIME);
    return new Partition(
        Lists.transform(keys.subList(0, keys.size() - (byPeriod ? 1 : 0)), values::get),
        byPeriod ? values.get(PartitionKeys.PROCESS_TIME) : "");
  }

  /** Returns the digits that a partition's time keys spell. */
  String timeOf(Partition partition) {
    return SqlText.digits(String.join("", Lists.transform(timeKeys(), keysOf(partition)::get)));
  }

  String nameOf(Partition partition) {
    return keysOf(partition).entrySet().stream()
        .map(key -> Partition.folderName(key.getKey(), key.getValue()))
        .collect(joining("/"));
  }

  Location usualFolder(Partition partition) {
    return folder.child(nameOf(partition));
  }

  void create(String sql) {
    if (!columns.isEmpty()) {
      throw MemoryHive.serverError("Table already exists", 1);
    }
    SqlText.all("\\n  `?(\\w+)`? (\\w+)", sql)
        .forEach(column -> columns.put(column.group(1), column.group(2)));
    SqlText.all("(\\w+)`? string", find("PARTITIONED BY (.*)", sql))
        .forEach(key -> keys.add(key.group(1)));
    setProperties(sql);
    folder.makeFolder();
  }

  void setProperties(String sql) {
    List<String> texts = literals(find("TBLPROPERTIES (.*)", sql));
    Lists.partition(texts, 2).forEach(pair -> properties.put(pair.get(0), pair.get(1)));
  }

  List<List<String>> describe(String sql) {
    if (columns.isEmpty() || !sql.endsWith(table)) {
      throw MemoryHive.serverError("Table not found", TABLE_NOT_FOUND);
    }
    List<List<String>> rows = new ArrayList<>();
    columns.forEach((name, type) -> rows.add(List.of(name, type, "")));
    rows.add(List.of("# Partition Information", "", ""));
    keys.forEach(key -> rows.add(List.of(key, "string", "")));
    rows.add(List.of("# Detailed Table Information", "", ""));
    rows.add(List.of("Location:", folder.uri(), ""));
    rows.add(List.of("Table Type:", "EXTERNAL_TABLE", ""));
    rows.add(List.of("InputFormat:", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", ""));
    properties.forEach((key, value) -> rows.add(List.of("", key, value)));
    return rows;
  }
}
