package restate.schema;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Hive scalar type.
 *
 * @param size a decimal's precision, or the length of a char or varchar; otherwise 0
 * @param scale a decimal's fraction digits; otherwise 0
 */
public record ColumnType(Kind kind, int size, int scale) {
  public static final ColumnType STRING = new ColumnType(Kind.STRING, 0, 0);

  private static final Pattern SHAPE =
      Pattern.compile("([a-z ]+?) ?(?:\\( ?([0-9]{1,5}) ?(?:, ?([0-9]{1,2}) ?)?\\))?");

  /** The types without their sizes. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    VARCHAR,
    CHAR,
    BINARY,
    DATE,
    TIMESTAMP,
    TIMESTAMP_WITH_LOCAL_TIME_ZONE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  public ColumnType {
    switch (kind) {
      case DECIMAL ->
          require(
              size >= 1 && size <= 38 && scale <= size,
              "a decimal has 1 to 38 digits, and no more of them after the point");
      case VARCHAR ->
          require(size >= 1 && size <= 65_535 && scale == 0, "varchar needs a length up to 65535");
      case CHAR -> require(size >= 1 && size <= 255 && scale == 0, "char needs a length up to 255");
      default -> require(size == 0 && scale == 0, kind + " takes no size");
    }
  }

  /** Reads Hive's spelling and its synonyms. */
  public static ColumnType parse(String text) {
    Matcher parts = SHAPE.matcher(text.strip().toLowerCase(Locale.ROOT));
    Kind kind = kindNamed(parts.matches() ? parts.group(1) : "");
    int usualSize = kind == Kind.DECIMAL ? 10 : 0;
    return new ColumnType(
        kind,
        parts.group(2) == null ? usualSize : Integer.parseInt(parts.group(2)),
        parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
  }

  public boolean isText() {
    return kind == Kind.STRING || kind == Kind.VARCHAR || kind == Kind.CHAR;
  }

  public boolean isTime() {
    return kind == Kind.TIMESTAMP
        || kind == Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE
        || kind == Kind.DATE;
  }

  /** Hive's spelling. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> kind + "(" + size + "," + scale + ")";
      case VARCHAR, CHAR -> kind + "(" + size + ")";
      default -> kind.toString();
    };
  }

  private static Kind kindNamed(String name) {
    String usual =
        switch (name) {
          case "integer" -> "int";
          case "numeric", "dec" -> "decimal";
          case "double precision" -> "double";
          default -> name;
        };
    return Stream.of(Kind.values())
        .filter(kind -> kind.toString().equals(usual))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "the types are "
                        + Stream.of(Kind.values()).map(Kind::toString).collect(joining(", "))));
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}
