package restate.model;

import com.google.common.base.CharMatcher;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;

/**
 * What a table's storage format cannot hold. Hive would write such a value all the same, and read
 * back shifted columns, extra rows or null.
 *
 * @param characters those that end a field or a row and are not escaped
 * @param nestedCharacters those that also end an element, a key or a struct's field
 * @param nullText the string that reads back as null
 * @param format null if it is none of those that restate creates
 */
public record StorageLimits(
    String characters,
    String nestedCharacters,
    Optional<String> nullText,
    @Nullable StorageFormat format) {

  /** Of a table that restate creates. */
  public static StorageLimits of(@Nullable StorageFormat format) {
    return new StorageLimits("", "", Optional.empty(), format);
  }

  /** Why the table cannot hold this string, if it cannot. */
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
    return nullText.isPresent() && nullText.get().equals(value)
        ? Optional.of("which the text table reads back as null")
        : Optional.empty();
  }

  /** The same for an array, map or struct whose parts it can hold. */
  public Optional<String> objection(Object value, ColumnType type) {
    Collection<?> parts = value instanceof Map<?, ?> map ? map.values() : (List<?>) value;
    if (format == StorageFormat.TEXTFILE
        && parts.size() == 1
        && type.kind() != ColumnType.Kind.MAP) {
      // No delimiter is written around a lone part, so what it is written as is all there is.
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

  /** Why it cannot have this column, if it cannot. */
  public Optional<String> objection(Column column) {
    if (column.type().kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE
        && (format == StorageFormat.ORC || format == StorageFormat.PARQUET)) {
      return Optional.of(
          "Hive cannot keep "
              + column
              + " in "
              + format
              + ".\nUse timestamp, which holds UTC, or stored-as: textfile");
    }
    return Optional.of(
            "Hive cannot write a column named "
                + Wording.quoted(column.name())
                + " to Parquet.\nWrite the name with underscores")
        .filter(
            why ->
                format == StorageFormat.PARQUET
                    && CharMatcher.anyOf(" {}()=").matchesAnyOf(column.name()));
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
