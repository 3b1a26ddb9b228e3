package restate.input.values;

import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.input.TypedValue;
import restate.model.ColumnType;

/** Infers the widest sensible type for a field from sample values. */
public final class TypeInference {
  private static final int DEEPEST = 8;
  private static final int MOST_STRUCT_FIELDS = 100;
  private static final Pattern WHOLE = Pattern.compile("-?(?:0|[1-9][0-9]*)");
  private static final Pattern FRACTION =
      Pattern.compile(
          "-?(?:0|[1-9][0-9]*)?[.,][0-9]+(?:[eE][-+]?[0-9]{1,3})?|-?[0-9][eE]-[0-9]{1,3}");

  private static final Set<Seen> TIMES = EnumSet.range(Seen.DATE, Seen.YEAR_LAST);

  private final Set<Seen> seen = EnumSet.noneOf(Seen.class);
  private final Map<String, TypeInference> fields = new LinkedHashMap<>();
  private final int depth;
  private @Nullable TypeInference element;
  private int scale;

  private enum Seen {
    BOOLEAN,
    WHOLE,
    /** A whole number that a double would round. */
    LONG_WHOLE,
    FRACTION,
    COMMA_FRACTION,
    /** A number such as 1,234, in which the comma may separate thousands. */
    DOUBTFUL,
    DECIMAL,
    DATE,
    TIMESTAMP,
    /** A date whose year is last, and whose day and month could be either way round. */
    YEAR_LAST,
    PADDED,
    TEXT,
    BYTES,
    LIST,
    OBJECT
  }

  public TypeInference() {
    this(0);
  }

  private TypeInference(int depth) {
    this.depth = depth;
  }

  /** Samples a field of delimited text, which may spell a value of any type. */
  public void seeCell(@Nullable Object cell) {
    if (cell instanceof String text && !text.isBlank() && !List.of("NULL", "null").contains(text)) {
      seen.add(kindOf(text.strip()));
    }
  }

  /** Samples a value from a typed format. A string stays a string, unless it spells a time. */
  public void see(@Nullable Object value) {
    if (value instanceof String text) {
      Seen kind = text.isBlank() ? Seen.TEXT : kindOf(text.strip());
      seen.add(TIMES.contains(kind) ? kind : Seen.TEXT);
    } else if (value instanceof TypedValue literal) {
      seen.add(kindOf(literal));
      scale =
          literal.kind() == TypedValue.Kind.DECIMAL
              ? new BigDecimal(literal.text()).scale()
              : scale;
    } else if (value instanceof byte[]) {
      seen.add(Seen.BYTES);
    } else if (value != null && depth == DEEPEST) {
      seen.add(Seen.TEXT);
    } else if (value instanceof List<?> elements) {
      seen.add(Seen.LIST);
      elements.forEach(element()::see);
    } else if (value instanceof Map<?, ?> map) {
      seen.add(Seen.OBJECT);
      map.forEach((key, entry) -> seeField(String.valueOf(key).toLowerCase(Locale.ROOT), entry));
    }
  }

  public ColumnType type() {
    if (isOnly(Seen.WHOLE, Seen.LONG_WHOLE)) {
      return ColumnType.of(ColumnType.Kind.BIGINT);
    }
    if (isOnly(Seen.WHOLE, Seen.FRACTION)
        || (seen.contains(Seen.COMMA_FRACTION)
            && isOnly(Seen.WHOLE, Seen.COMMA_FRACTION, Seen.DOUBTFUL))) {
      return ColumnType.of(ColumnType.Kind.DOUBLE);
    }
    if (isOnly(Seen.DECIMAL) && scale <= 38) {
      return ColumnType.parse("decimal(38," + scale + ")");
    }
    if (isOnly(Seen.DATE, Seen.TIMESTAMP, Seen.YEAR_LAST)
        && (!seen.contains(Seen.YEAR_LAST) || seen.contains(Seen.TIMESTAMP))) {
      return ColumnType.of(isOnly(Seen.DATE) ? ColumnType.Kind.DATE : ColumnType.Kind.TIMESTAMP);
    }
    return nestedOrPlainType();
  }

  private ColumnType nestedOrPlainType() {
    if (isOnly(Seen.LIST)) {
      return ColumnType.parse("array<" + element().type() + ">");
    }
    if (isOnly(Seen.OBJECT)) {
      return isStruct()
          ? ColumnType.parse(
              fields.entrySet().stream()
                  .map(f -> f.getKey() + ":" + f.getValue().type())
                  .collect(joining(",", "struct<", ">")))
          : ColumnType.parse("map<string,string>");
    }
    return ColumnType.of(
        isOnly(Seen.BOOLEAN)
            ? ColumnType.Kind.BOOLEAN
            : isOnly(Seen.BYTES) ? ColumnType.Kind.BINARY : ColumnType.Kind.STRING);
  }

  /** Returns true if the values are times, even if the order of day and month is unknown. */
  public boolean holdsTimes() {
    return !seen.isEmpty() && TIMES.containsAll(seen);
  }

  /** Returns what the user should check before relying on the type, if anything. */
  public Optional<String> doubt() {
    if (seen.isEmpty()) {
      return Optional.of("always empty in the sample");
    }
    if (seen.contains(Seen.PADDED) && !seen.contains(Seen.TEXT)) {
      return Optional.of("a number would lose its leading zeros or last digits");
    }
    if (type().isText() && !seen.equals(Set.of(Seen.TEXT)) && !holdsTimes()) {
      return Optional.of(
          seen.contains(Seen.DOUBTFUL)
              ? "its commas may separate thousands"
              : "its values are of several kinds");
    }
    return Optional.of("if a file does not settle day and month, set source.time-format")
        .filter(any -> seen.contains(Seen.YEAR_LAST));
  }

  private boolean isStruct() {
    return !fields.isEmpty()
        && fields.size() <= MOST_STRUCT_FIELDS
        && fields.keySet().stream().allMatch(name -> name.matches("[a-z_][a-z0-9_]*"));
  }

  private void seeField(String name, @Nullable Object value) {
    if (fields.size() <= MOST_STRUCT_FIELDS) {
      fields.computeIfAbsent(name, key -> new TypeInference(depth + 1)).see(value);
    }
  }

  private TypeInference element() {
    if (element == null) {
      element = new TypeInference(depth + 1);
    }
    return element;
  }

  private boolean isOnly(Seen... kinds) {
    return !seen.isEmpty() && List.of(kinds).containsAll(seen);
  }

  private static Seen kindOf(TypedValue literal) {
    return switch (literal.kind()) {
      case BOOLEAN -> Seen.BOOLEAN;
      case DATE -> Seen.DATE;
      case TIMESTAMP -> Seen.TIMESTAMP;
      case FLOAT -> Seen.FRACTION;
      case DECIMAL -> Seen.DECIMAL;
      case NUMBER ->
          WHOLE.matcher(literal.text()).matches()
              ? whole(literal.text())
              : fraction(literal.text());
    };
  }

  private static Seen kindOf(String text) {
    if (WHOLE.matcher(text).matches()) {
      return whole(text);
    }
    if (text.matches("\\+?[0-9]+")) {
      return Seen.PADDED;
    }
    if (FRACTION.matcher(text).matches()) {
      return fraction(text);
    }
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Seen.BOOLEAN;
    }
    if (IsoTimes.fromHive(text).isPresent()) {
      return text.contains(":") ? Seen.TIMESTAMP : Seen.DATE;
    }
    Matcher date = TimeParser.YEAR_LAST.matcher(text);
    if (!date.matches()) {
      return Seen.TEXT;
    }
    return TimeParser.orderShownBy(date).isPresent() ? Seen.TIMESTAMP : Seen.YEAR_LAST;
  }

  /** A double prints with at most 17 digits, so a number with more must be kept exact. */
  private static Seen fraction(String text) {
    if (text.replaceFirst("[eE].*", "").replaceAll("[^0-9]", "").replaceAll("^0+|0+$", "").length()
        > 17) {
      return Seen.PADDED;
    }
    return !text.contains(",")
        ? Seen.FRACTION
        : NumberParser.markShownBy(text).isPresent() ? Seen.COMMA_FRACTION : Seen.DOUBTFUL;
  }

  private static Seen whole(String digits) {
    return Longs.tryParse(digits) == null
        ? Seen.PADDED
        : digits.length() > 15 ? Seen.LONG_WHOLE : Seen.WHOLE;
  }
}
