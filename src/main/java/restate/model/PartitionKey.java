package restate.model;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import java.time.DateTimeException;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * One partition key, other than the process time.
 *
 * @param time how it spells the event time in UTC, or null if it is the column of this name
 */
public record PartitionKey(Column column, @Nullable KeyPattern time) {
  /** The value of Hive's default partition, which has the rows whose key is null. */
  public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  public PartitionKey {
    if (column.name().equals(PartitionKeys.PROCESS_TIME)) {
      throw new IllegalArgumentException(
          "leave process_time out, since the layout decides where it is kept");
    }
    if (!column.name().matches("[a-z][a-z0-9_]*")) {
      throw new IllegalArgumentException(
          "a key's name starts with a letter, and has only letters, digits and _");
    }
    if (!(time == null ? canPartition(column.type()) : holds(column.type(), time))) {
      throw new IllegalArgumentException(
          time == null
              ? column + " cannot be a key. Use a string, varchar, integer, boolean or date column"
              : time
                  + " gives no "
                  + column.type()
                  + ". A date needs yyyy-MM-dd, and an int only digits");
    }
  }

  public String name() {
    return column.name();
  }

  public ColumnType type() {
    return column.type();
  }

  public boolean isTime() {
    return time != null;
  }

  public PartitionKey withType(ColumnType type) {
    return new PartitionKey(new Column(name(), type), time);
  }

  /** Returns a column's value as the text of a partition. */
  public static String spell(@Nullable Object value) {
    return value == null || value.equals("") ? NULL : value.toString();
  }

  /**
   * Returns the column's value in a partition. Text that is not of its type is null, as in Hive.
   */
  public @Nullable Object parse(String value) {
    try {
      return value.equals(NULL)
          ? null
          : switch (type().kind()) {
            case STRING, VARCHAR -> value;
            case BOOLEAN -> Boolean.valueOf(value);
            case DATE -> LocalDate.parse(value);
            default -> Long.valueOf(value);
          };
    } catch (NumberFormatException | DateTimeException e) {
      return null;
    }
  }

  /** Returns a time key's value for the time with these digits. A number has no leading zeros. */
  public String format(String digits) {
    String value = requireNonNull(time).format(digits);
    return type().isNumber() ? Long.toString(Long.parseLong(value)) : value;
  }

  /** Returns a time key's value with the leading zeros that a number lacks. */
  String padded(String value) {
    return type().isNumber() ? Strings.padStart(value, requireNonNull(time).width(), '0') : value;
  }

  /** Returns the key as {@code partition-by} lists it. */
  @Override
  public String toString() {
    if (time == null) {
      return name();
    }
    String pattern = time.toString().matches("[a-zA-Z-]+") ? time.toString() : "\"" + time + '"';
    String type = type().equals(ColumnType.STRING) ? "" : ", type: " + type();
    return "{name: " + name() + ", time: " + pattern + type + "}";
  }

  private static boolean canPartition(ColumnType type) {
    return switch (type.kind()) {
      case STRING, VARCHAR, TINYINT, SMALLINT, INT, BIGINT, BOOLEAN, DATE -> true;
      default -> false;
    };
  }

  private static boolean holds(ColumnType type, KeyPattern time) {
    String last = time.format("2099123123");
    boolean digits = last.matches("[0-9]{1,18}");
    return switch (type.kind()) {
      case STRING -> true;
      case VARCHAR -> last.length() <= type.size();
      case DATE -> last.equals("2099-12-31");
      case TINYINT -> digits && Long.parseLong(last) <= Byte.MAX_VALUE;
      case SMALLINT -> digits && Long.parseLong(last) <= Short.MAX_VALUE;
      case INT -> digits && Long.parseLong(last) <= Integer.MAX_VALUE;
      case BIGINT -> digits;
      default -> false;
    };
  }
}
