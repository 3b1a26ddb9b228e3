package restate.model;

import com.google.common.base.CharMatcher;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;

/**
 * The values that a table's storage format cannot hold. Hive would write such a value without an
 * error, and read back shifted columns, extra rows or null.
 *
 * @param characters the characters that end a field or a row and are not escaped
 * @param nestedCharacters the further characters that end an element, a key or a struct's field
 * @param nullText the string that reads back as null, if any does
 * @param format the storage format, or null if it is not one that restate creates
 * @param microseconds whether the table's Parquet files have INT64 times, which end at microseconds
 * @param iceberg whether the table is Iceberg's, which has none of Hive's limits on names and types
 * @param required the places that cannot be null: a column's name, and then a dot and a name for
 *     each struct field, or {@link #ITEM} for an array's elements or a map's values
 */
public record StorageLimits(
    String characters,
    String nestedCharacters,
    @Nullable String nullText,
    @Nullable StorageFormat format,
    boolean microseconds,
    boolean iceberg,
    Set<String> required) {
  public static final String ITEM = "*";

  /** Creates the limits of a table whose times keep nanoseconds. */
  public StorageLimits(
      String characters,
      String nestedCharacters,
      @Nullable String nullText,
      @Nullable StorageFormat format) {
    this(characters, nestedCharacters, nullText, format, false, false, Set.of());
  }

  /** Returns the limits of a table that restate creates. */
  public static StorageLimits of(@Nullable StorageFormat format) {
    return new StorageLimits("", "", null, format);
  }

  public static StorageLimits ofIceberg(Set<String> required) {
    return new StorageLimits("", "", null, StorageFormat.PARQUET, true, true, required);
  }

  public StorageLimits withMicroseconds(boolean microseconds) {
    return new StorageLimits(
        characters, nestedCharacters, nullText, format, microseconds, iceberg, required);
  }

  /** Returns the reason why the table cannot hold this string, or empty if it can. */
  public Optional<String> objection(String value, boolean nested) {
    String barred = nested ? characters + nestedCharacters : characters;
    for (int i = 0; i < barred.length(); i++) {
      if (value.indexOf(barred.charAt(i)) >= 0) {
        return Optional.of(
            "which holds "
                + Wording.quoted(barred.substring(i, i + 1))
                + ", a delimiter that the text table does not escape");
      }
    }
    return value.equals(nullText)
        ? Optional.of("which the text table reads back as null")
        : Optional.empty();
  }

  /**
   * Returns the reason why the table cannot hold this array, map or struct, or empty if it can. The
   * parts must have been checked already.
   */
  public Optional<String> objection(Object value, ColumnType type) {
    Collection<?> parts = value instanceof Map<?, ?> map ? map.values() : (List<?>) value;
    if (format == StorageFormat.TEXTFILE
        && parts.size() == 1
        && type.kind() != ColumnType.Kind.MAP) {
      // A single part is written without a delimiter, so nothing shows that it was nested.
      Object lone = parts.iterator().next();
      if (lone == null) {
        return Optional.of("which a text table reads back as null");
      }
      if (isWrittenAsNothing(lone) && type.kind() == ColumnType.Kind.ARRAY) {
        return Optional.of("which a text table reads back as an empty array");
      }
    }
    return Optional.empty();
  }

  /** Returns the reason why the table cannot have this column, or empty if it can. */
  public Optional<String> objection(Column column) {
    if (iceberg) {
      return Optional.empty();
    }
    if (column.type().kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE
        && (format == StorageFormat.ORC || format == StorageFormat.PARQUET)) {
      return Optional.of(
          "Hive cannot keep "
              + column
              + " in "
              + format
              + ".\nUse timestamp, which holds UTC, or stored-as: textfile");
    }
    if (format == StorageFormat.PARQUET
        && CharMatcher.anyOf(" {}()=").matchesAnyOf(column.name())) {
      return Optional.of(
          "Hive cannot write a column named "
              + Wording.quoted(column.name())
              + " to Parquet.\nWrite the name with underscores");
    }
    return Optional.empty();
  }

  private static boolean isWrittenAsNothing(Object part) {
    if (part instanceof Map<?, ?> map) {
      return map.isEmpty()
          || (map.size() == 1
              && map.values().stream().allMatch(v -> v != null && isWrittenAsNothing(v)));
    }
    return part.equals("")
        || (part instanceof List<?> list && list.isEmpty())
        || (part instanceof byte[] bytes && bytes.length == 0);
  }
}
