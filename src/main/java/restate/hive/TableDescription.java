package restate.hive;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.StorageFormat;
import restate.model.StorageLimits;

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
    Map<String, String> properties) {

  /** The table property that names the ledger to which the table belongs. */
  public static final String OWNER = "restate.ledger";

  /** The table property that names the last ledger entry to have changed the table. */
  public static final String POSITION = "restate.position";

  /** The table property that holds the retention cut-off, so that a new ledger can read it. */
  public static final String CUTOFF = "restate.floor";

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

  /** Returns the value of {@code restate.ledger}. */
  public Optional<String> owner() {
    return property(OWNER).filter(value -> !value.isEmpty());
  }

  /** Returns the value of {@code restate.position}, which release 0.1.0 did not set. */
  public Optional<String> position() {
    return property(POSITION);
  }

  /** Returns whether a dropped partition's files stay, and reappear with the next ADD PARTITION. */
  public boolean keepsDroppedFiles(boolean serverPurges) {
    boolean purged = property("external.table.purge").filter("true"::equalsIgnoreCase).isPresent();
    return fact("Table Type").equals("EXTERNAL_TABLE") && !(purged && serverPurges);
  }

  /** Returns the reason, if any, why rows inserted into this table would not all be read back. */
  public Optional<String> whyNotWritable() {
    if (!fact("Table Type").endsWith("_TABLE") || property("storage_handler").isPresent()) {
      return Optional.of("it is a view, or is kept by a storage handler");
    }

    return Stream.of("skip.header.line.count", "skip.footer.line.count")
        .filter(key -> property(key).filter(lines -> !lines.equals("0")).isPresent())
        .findFirst()
        .map(key -> "its " + key + " would hide rows of every file written");
  }

  /** Returns the reason, if any, why a file that Hive did not write cannot be in a partition. */
  public Optional<String> whyNotDirect() {
    if (limits().format() != StorageFormat.ORC) {
      return Optional.of("it is not stored as ORC");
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

  public String location() {
    return fact("Location");
  }

  /** Returns the index of {@code process_time} among the columns, or -1 if it is not one. */
  public int periodColumn() {
    return List.copyOf(columns.keySet()).indexOf(PartitionKeys.PROCESS_TIME);
  }

  /** Returns the retention cut-off that the table names, if that is an event hour of this grain. */
  public Optional<EventHour> cutoff(Grain grain) {
    try {
      return property(CUTOFF).map(grain::hour);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public boolean isTransactional() {
    return property("transactional").filter("true"::equalsIgnoreCase).isPresent();
  }

  /**
   * Returns the columns that are filled from files. If a column has a type that restate cannot
   * fill, it throws the exception that {@code failure} makes.
   */
  public List<Column> typedColumns(Function<String, Failure> failure) {
    List<Column> typed = new ArrayList<>();
    Maps.filterKeys(columns, name -> !name.equals(PartitionKeys.PROCESS_TIME))
        .forEach(
            (name, type) -> {
              try {
                typed.add(new Column(name, ColumnType.parse(type)));
              } catch (IllegalArgumentException e) {
                throw failure.apply(
                    "restate cannot fill "
                        + Wording.quoted(name + " " + type)
                        + ": "
                        + e.getMessage()
                        + ".");
              }
            });
    return typed;
  }

  public StorageLimits limits() {
    if (!fact("InputFormat").endsWith(".TextInputFormat")) {
      return StorageLimits.of(
          Stream.of(StorageFormat.ORC, StorageFormat.PARQUET)
              .filter(
                  format ->
                      fact("InputFormat").toUpperCase(Locale.ROOT).contains("." + format + "."))
              .findFirst()
              .orElse(null));
    }
    if (!fact("SerDe Library").endsWith(".LazySimpleSerDe")) {
      return new StorageLimits(
          fact("SerDe Library").contains("Json") ? "" : "\n\r", "", Optional.empty(), null);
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
        nullIsSafe ? Optional.empty() : Optional.of(nullText),
        StorageFormat.TEXTFILE);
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

  public Optional<String> property(String key) {
    return Optional.ofNullable(properties.get(key));
  }

  private String fact(String name) {
    return facts.getOrDefault(name, "");
  }
}
