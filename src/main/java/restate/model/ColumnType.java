package restate.model;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Hive type.
 *
 * @param size a decimal's precision, or the length of a char or varchar; otherwise 0
 * @param scale a decimal's fraction digits; otherwise 0
 * @param parts an array's element, a map's key and value, or a struct's fields
 */
public record ColumnType(Kind kind, int size, int scale, List<Column> parts) {
  public static final ColumnType STRING = of(Kind.STRING);
  private static final List<Kind> WHOLE =
      List.of(Kind.TINYINT, Kind.SMALLINT, Kind.INT, Kind.BIGINT);
  private static final List<Integer> WHOLE_DIGITS = List.of(3, 5, 10, 19);

  /** The kind of a type, without its size or its parts. */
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
    TIMESTAMP_WITH_LOCAL_TIME_ZONE,
    ARRAY,
    MAP,
    STRUCT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  public ColumnType {
    parts = List.copyOf(parts);
    checkSize(kind, size, scale);
    checkParts(kind, parts);
  }

  public static ColumnType of(Kind kind) {
    return new ColumnType(kind, 0, 0, List.of());
  }

  /** Parses a type as Hive spells it. Synonyms such as {@code integer} are accepted. */
  public static ColumnType parse(String text) {
    return TypeSyntax.parse(text, 0);
  }

  public boolean isText() {
    return kind == Kind.STRING || kind == Kind.VARCHAR || kind == Kind.CHAR;
  }

  public boolean isTime() {
    return kind == Kind.TIMESTAMP
        || kind == Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE
        || kind == Kind.DATE;
  }

  public boolean isNumber() {
    return WHOLE.contains(kind) || isFractional();
  }

  public boolean isFractional() {
    return kind == Kind.FLOAT || kind == Kind.DOUBLE || kind == Kind.DECIMAL;
  }

  public ColumnType part(int index) {
    return parts.get(index).type();
  }

  /** Returns true if the other is a different numeric type that holds every value of this one. */
  public boolean widensTo(ColumnType other) {
    int rank = WHOLE.indexOf(kind);
    return !equals(other)
        && switch (other.kind) {
          case SMALLINT, INT, BIGINT -> rank >= 0 && rank < WHOLE.indexOf(other.kind);
          case DOUBLE -> kind == Kind.FLOAT || (rank >= 0 && kind != Kind.BIGINT);
          case DECIMAL ->
              (rank >= 0 || kind == Kind.DECIMAL)
                  && other.scale >= scale
                  && other.size - other.scale
                      >= (rank >= 0 ? WHOLE_DIGITS.get(rank) : size - scale);
          default -> false;
        };
  }

  /** Returns true if the other type differs from this one only by fields appended to structs. */
  public boolean growsTo(ColumnType other) {
    if (parts.isEmpty()
        || kind != other.kind
        || parts.size() > other.parts.size()
        || equals(other)) {
      return false;
    }
    return IntStream.range(0, parts.size())
        .allMatch(
            at ->
                parts.get(at).name().equals(other.parts.get(at).name())
                    && (part(at).equals(other.part(at)) || part(at).growsTo(other.part(at))));
  }

  /** Returns the type with int for tinyint and smallint, and string for any text, at any depth. */
  public ColumnType unsized() {
    return switch (kind) {
      case TINYINT, SMALLINT -> of(Kind.INT);
      case VARCHAR, CHAR -> STRING;
      default ->
          new ColumnType(
              kind,
              size,
              scale,
              parts.stream().map(part -> new Column(part.name(), part.type().unsized())).toList());
    };
  }

  /** Returns true if a column of the other type can take a copy of this one's values. */
  public boolean fitsIn(ColumnType other) {
    return Stream.of(this, unsized())
            .anyMatch(own -> own.equals(other) || own.widensTo(other) || own.growsTo(other))
        || (kind == Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE && other.kind == Kind.TIMESTAMP);
  }

  /** Returns the type as Hive spells it, with the function applied to struct field names. */
  public String spell(UnaryOperator<String> name) {
    if (!parts.isEmpty()) {
      StringJoiner all = new StringJoiner(",", kind + "<", ">");
      for (Column part : parts) {
        String label = kind == Kind.STRUCT ? name.apply(part.name()) + ":" : "";
        all.add(label + part.type().spell(name));
      }
      return all.toString();
    }
    return size == 0
        ? kind.toString()
        : kind + "(" + size + (kind == Kind.DECIMAL ? "," + scale : "") + ")";
  }

  @Override
  public String toString() {
    return spell(UnaryOperator.identity());
  }

  private static void checkSize(Kind kind, int size, int scale) {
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

  private static void checkParts(Kind kind, List<Column> parts) {
    switch (kind) {
      case ARRAY -> require(parts.size() == 1, "write array<type>");
      case MAP ->
          require(
              parts.size() == 2 && parts.get(0).type().parts.isEmpty(),
              "write map<scalar type,type>");
      case STRUCT ->
          require(
              !parts.isEmpty()
                  && parts.stream().map(Column::name).distinct().count() == parts.size(),
              "write struct<name:type,...>, with each name once");
      default -> require(parts.isEmpty(), kind + " has no parts");
    }
    require(
        parts.stream().noneMatch(part -> part.type().kind == Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE),
        "inside another type, use a plain timestamp");
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}
