package restate.table.hive.client;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import restate.model.LayoutName;
import restate.model.PartitionKeys;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.table.StoredTable;

/**
 * The parsed output of DESCRIBE FORMATTED.
 *
 * @param columns the columns' names and types in table order, as Hive spells them
 * @param keys the partition keys' names and types, in the same form
 * @param facts the detail lines, such as {@code Table Type}
 * @param properties the table's properties and its SerDe's; the table's take precedence
 */
public record TableDescription(
    Map<String, String> columns,
    Map<String, String> keys,
    Map<String, String> facts,
    Map<String, String> properties)
    implements StoredTable {

  /** The table property that says how a Parquet table stores times: {@link #INT64} or INT96. */
  public static final String TIMES = "restate.parquet.times";

  public static final String INT64 = "int64";

  private static final String CONSTRAINTS = "# Constraints";
  private static final String DEEPER_DELIMITERS = "\4\5\6\7\10";

  static TableDescription parse(List<List<String>> rows) {
    Map<String, String> columns = new LinkedHashMap<>();
    Map<String, String> keys = new LinkedHashMap<>();
    Map<String, String> facts = new HashMap<>();
    Map<String, String> properties = new HashMap<>();
    Map<String, String> section = columns;
    boolean inDetails = false;
    for (List<String> row : rows) {
      String first = row.get(0).strip();
      String second = row.get(1).strip();
      if (first.equals("# Partition Information")) {
        section = keys;
      } else if (first.equals("# Detailed Table Information")) {
        section = facts;
        inDetails = true;
      } else if (first.matches("# (Not Null|Check) Constraints")) {
        facts.put(CONSTRAINTS, first);
      } else if (first.isEmpty() && inDetails && !second.isEmpty()) {
        properties.putIfAbsent(second, StringEscapeUtils.unescapeJava(row.get(2).strip()));
      } else if (!first.isEmpty() && !first.startsWith("#")) {
        section.putIfAbsent(first.replaceFirst(":$", ""), second);
      }
    }
    return new TableDescription(columns, keys, facts, properties);
  }

  /** Returns whether a dropped partition's files stay, and reappear with the next ADD PARTITION. */
  public boolean keepsDroppedFiles(boolean serverPurges) {
    boolean purged = property("external.table.purge").filter("true"::equalsIgnoreCase).isPresent();
    return fact("Table Type").equals("EXTERNAL_TABLE") && !(purged && serverPurges);
  }

  @Override
  public LayoutName layout() {
    if (keys.containsKey(PartitionKeys.PROCESS_TIME)) {
      return LayoutName.PARTITIONED;
    }
    return isTransactional() ? LayoutName.ACID : LayoutName.FILES;
  }

  @Override
  public Optional<String> whyNotWritable() {
    if (!fact("Table Type").endsWith("_TABLE") || property("storage_handler").isPresent()) {
      return Optional.of("it is a view, or is kept by a storage handler");
    }

    return Stream.of("skip.header.line.count", "skip.footer.line.count")
        .filter(key -> property(key).filter(lines -> !lines.equals("0")).isPresent())
        .findFirst()
        .map(key -> "its " + key + " would hide rows of every file written")
        .or(this::whyNotDeletable);
  }

  /** Returns the reason, if any, why a file that Hive did not write cannot be in a partition. */
  public Optional<String> whyNotDirect() {
    if (limits().format() != StorageFormat.ORC && limits().format() != StorageFormat.PARQUET) {
      return Optional.of("it is not stored as ORC or Parquet");
    }
    if (isTransactional()) {
      return Optional.of("it is transactional");
    }
    if (!fact("Num Buckets").matches("-1|0|") || fact("Stored As SubDirectories").equals("Yes")) {
      return Optional.of("it has buckets, or folders for skewed values");
    }
    if (facts.containsKey(CONSTRAINTS)) {
      return Optional.of("it has constraints, which only an INSERT checks");
    }
    return property("orc.encrypt").map(columns -> "it has encrypted columns");
  }

  @Override
  public String location() {
    return fact("Location");
  }

  /**
   * Returns true for a Parquet table that may have a list or a map of times or of nested values.
   */
  public boolean defeatsVectorizedReader() {
    return limits().format() == StorageFormat.PARQUET
        && columns.values().stream()
            .anyMatch(type -> type.matches("(?s).*(array|map)<.*(timestamp|<).*"));
  }

  public boolean isTransactional() {
    return property("transactional").filter("true"::equalsIgnoreCase).isPresent();
  }

  @Override
  public StorageLimits limits() {
    if (!fact("InputFormat").endsWith(".TextInputFormat")) {
      StorageFormat format = StorageFormat.ofColumnarInput(fact("InputFormat")).orElse(null);
      return StorageLimits.of(format)
          .withMicroseconds(format == StorageFormat.PARQUET && INT64.equals(properties.get(TIMES)));
    }
    if (!fact("SerDe Library").endsWith(".LazySimpleSerDe")) {
      return new StorageLimits(
          fact("SerDe Library").contains("Json") ? "" : "\n\r", "", null, null);
    }
    boolean escapes = property("escape.delim").isPresent();
    boolean escapesLines =
        escapes
            && property("serialization.escape.crlf").filter("true"::equalsIgnoreCase).isPresent();
    String nullText = property("serialization.null.format").orElse("\\N");
    // With escaping on, the string \N is stored as \\N and differs from the null marker.
    boolean nullIsSafe = escapes && property("escape.delim").filter(nullText::contains).isPresent();
    String field =
        delimiter(property("field.delim").or(() -> property("serialization.format")).orElse("1"));
    String nested =
        delimiter(property("collection.delim").or(() -> property("colelction.delim")).orElse("2"))
            + delimiter(property("mapkey.delim").orElse("3"))
            + DEEPER_DELIMITERS;
    return new StorageLimits(
        (escapes ? "" : field) + (escapesLines ? "" : "\n\r"),
        escapes ? "" : nested,
        nullIsSafe ? null : nullText,
        StorageFormat.TEXTFILE);
  }

  private Optional<String> whyNotDeletable() {
    boolean insertOnly =
        property("transactional_properties").filter("insert_only"::equalsIgnoreCase).isPresent();
    Optional<String> why =
        switch (layout()) {
          case PARTITIONED -> Optional.empty();
          case ACID ->
              Optional.of("Hive cannot delete from it, since it is not fully transactional")
                  .filter(any -> insertOnly);
          default ->
              whyNotDirect().map(cause -> "restate cannot replace its files, since " + cause);
        };
    return why.map(cause -> "process_time is no partition key, and " + cause);
  }

  /**
   * Parses a delimiter. Hive reads a number as a byte value, and an empty value is a space that was
   * lost in DESCRIBE's padding.
   */
  private static String delimiter(String text) {
    if (text.matches("[0-9]{1,3}")) {
      return Character.toString(Integer.parseInt(text));
    }
    return text.isEmpty() ? " " : text.substring(0, 1);
  }

  private String fact(String name) {
    return facts.getOrDefault(name, "");
  }
}
