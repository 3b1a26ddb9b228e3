package restate.simulation;

import static restate.simulation.SqlText.find;
import static restate.simulation.SqlText.literals;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.storage.Location;

/** The columns and properties of the one table of a {@link MemoryHive}. */
final class MemoryMetastore {
  private static final int TABLE_NOT_FOUND = 10_001;

  private final String table;
  private final Location folder;
  private final Map<String, String> properties = new TreeMap<>();
  private final Map<String, String> columns = new LinkedHashMap<>();

  MemoryMetastore(String table, Location folder) {
    this.table = table;
    this.folder = folder;
  }

  Map<String, String> properties() {
    return properties;
  }

  void create(String sql) {
    if (!columns.isEmpty()) {
      throw MemoryHive.serverError("Table already exists", 1);
    }
    Pattern.compile("\\n  `(\\w+)` (\\w+)")
        .matcher(sql)
        .results()
        .forEach(column -> columns.put(column.group(1), column.group(2)));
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
    PartitionKeys.of(Grain.HOUR).forEach(key -> rows.add(List.of(key, "string", "")));
    rows.add(List.of("# Detailed Table Information", "", ""));
    rows.add(List.of("Location:", folder.uri(), ""));
    rows.add(List.of("Table Type:", "EXTERNAL_TABLE", ""));
    rows.add(List.of("InputFormat:", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", ""));
    properties.forEach((key, value) -> rows.add(List.of("", key, value)));
    return rows;
  }
}
