package restate.rows.infer;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.TimeWords;
import restate.format.record.TypedValue;
import restate.format.record.WrappedValues;
import restate.model.ColumnType;
import restate.model.WrittenTime;
import restate.rows.convert.ExactNumbers;
import restate.rows.convert.IsoTimes;
import restate.rows.convert.NumberParser;
import restate.rows.convert.TimeParser;

/** Infers from sample values the most useful type of a field that changes none of them. */
public final class TypeInference {
  /** MongoDB's Extended JSON wraps an id in an object with this key. */
  public static final String OBJECT_ID = "$oid";

  private static final int DEEPEST = 8;

  /** The default of {@code hive.metastore.max.typename.length}. */
  static final int LONGEST_TYPE = 2_000;

  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9][0-9]*+");
  private static final Pattern DIGITS = Pattern.compile("[-+]?[0-9]++");
  private static final Pattern FRACTION =
      Pattern.compile(
          "-?(?:0|[1-9][0-9]*+)?[.,]([0-9]++)([eE][-+]?[0-9]{1,3})?|-?[0-9][eE]-[0-9]{1,3}");

  private static final Pattern CLOCK = Pattern.compile("(?i):|[ap]\\.?m\\b|noon|midnight");

  /** In a field with one of these words in its name, 1.10 is not 1.1. */
  private static final Pattern IDENTIFIER =
      Pattern.compile(
          "ids?|version|ver|release|build|code|key|sku|zip|postcode|phone|station|section|ref");

  private final Set<Seen> seen = EnumSet.noneOf(Seen.class);
  private final Set<Integer> fractionDigits = new HashSet<>();

  private final String name;
  private final int depth;
  private @Nullable TypeInference element;
  private @Nullable ObjectInference objects;
  private boolean trailingZeros;
  private boolean strings;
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
    /** Digits that no numeric type gives back as they are written. */
    INEXACT,
    TEXT,
    BYTES,
    LIST,
    OBJECT
  }

  public TypeInference(String name) {
    this(name, 0);
  }

  private TypeInference(String name, int depth) {
    this.name = name;
    this.depth = depth;
  }

  /** Samples a value, which may be a cell of a format without types. */
  public void see(@Nullable Object value, boolean isCell) {
    if (isCell) {
      seeCell(value);
    } else {
      see(value);
    }
  }

  /** Samples a field of a format without types, whose text may spell a value of any type. */
  public void seeCell(@Nullable Object cell) {
    if (!(cell instanceof String text)) {
      see(cell);
    } else if (!text.isBlank()
        && !text.equals("NULL")
        && !text.equals("null")
        && !seen.contains(Seen.TEXT)) {
      seen.add(kindOf(text.strip()));
    }
  }

  /** Samples a value from a typed format. A string stays a string, unless it spells a time. */
  public void see(@Nullable Object value) {
    if (value instanceof String text) {
      strings = true;
      seen.add(seen.contains(Seen.TEXT) ? Seen.TEXT : timeOrText(text.strip()));
    } else if (value instanceof TypedValue literal) {
      seen.add(kindOf(literal));
    } else if (value instanceof byte[]) {
      seen.add(Seen.BYTES);
    } else if (value != null && depth == DEEPEST) {
      seen.add(Seen.TEXT);
    } else if (value instanceof List<?> elements) {
      seen.add(Seen.LIST);
      elements.forEach(element()::see);
    } else if (value instanceof Map<?, ?> map) {
      WrappedValues.recognize(map).ifPresentOrElse(this::see, () -> seeObject(map));
    }
  }

  public ColumnType type() {
    if (isOnly(Seen.WHOLE, Seen.LONG_WHOLE)) {
      return ColumnType.of(ColumnType.Kind.BIGINT);
    }
    if (isFractional()) {
      return fractionalType();
    }
    if (isOnly(Seen.DECIMAL) && scale <= 38) {
      return ColumnType.parse("decimal(38," + scale + ")");
    }
    if (isOnly(Seen.DATE, Seen.TIMESTAMP)) {
      return ColumnType.of(isOnly(Seen.DATE) ? ColumnType.Kind.DATE : ColumnType.Kind.TIMESTAMP);
    }
    if (isOnly(Seen.LIST) || isOnly(Seen.OBJECT)) {
      String nested = nestedType();
      return nested.length() > LONGEST_TYPE ? ColumnType.STRING : ColumnType.parse(nested);
    }
    return ColumnType.of(
        isOnly(Seen.BOOLEAN)
            ? ColumnType.Kind.BOOLEAN
            : isOnly(Seen.BYTES) ? ColumnType.Kind.BINARY : ColumnType.Kind.STRING);
  }

  /** Returns what the user should check before relying on the type, if anything. */
  public Optional<String> doubt() {
    if (seen.isEmpty()) {
      return Optional.of("always empty in the sample");
    }
    if (isFractional()) {
      return type().isText()
          ? Optional.of("as a number, 1.10 would be the same as 1.1")
          : Optional.empty();
    }
    if (seen.contains(Seen.INEXACT) && !seen.contains(Seen.TEXT)) {
      return Optional.of("a number would lose its leading zeros or last digits");
    }
    if (!type().isText() || isOnly(Seen.TEXT, Seen.INEXACT)) {
      return Optional.empty();
    }
    return Optional.of(
        seen.contains(Seen.DOUBTFUL)
            ? "its commas may separate thousands"
            : isOnly(Seen.LIST, Seen.OBJECT)
                ? "no nested type fits, so it is kept as JSON"
                : "its values are of several kinds");
  }

  /** Returns true if every value is an object with this one key. */
  public boolean wraps(String key) {
    return isOnly(Seen.OBJECT) && objects().hasOnly(key);
  }

  /** A string stays one in a map, since another key may have text that is no time. */
  ColumnType typeOfMapValues() {
    return strings ? ColumnType.STRING : type();
  }

  /** Takes over what another has seen. */
  void add(TypeInference other) {
    seen.addAll(other.seen);
    fractionDigits.addAll(other.fractionDigits);
    trailingZeros |= other.trailingZeros;
    strings |= other.strings;
    scale = Math.max(scale, other.scale);
    if (other.element != null) {
      element().add(other.element);
    }
    if (other.objects != null) {
      objects().add(other.objects);
    }
  }

  private boolean isFractional() {
    return (seen.contains(Seen.FRACTION) && isOnly(Seen.WHOLE, Seen.FRACTION))
        || (seen.contains(Seen.COMMA_FRACTION)
            && isOnly(Seen.WHOLE, Seen.COMMA_FRACTION, Seen.DOUBTFUL));
  }

  /** Trailing zeros are either a fixed scale, which a decimal keeps, or a sign of an identifier. */
  private ColumnType fractionalType() {
    List<String> words = TimeWords.of(name);
    if (!words.isEmpty() && IDENTIFIER.matcher(Iterables.getLast(words)).matches()) {
      return ColumnType.STRING;
    }
    if (!trailingZeros) {
      return ColumnType.of(ColumnType.Kind.DOUBLE);
    }
    int digits = Collections.max(fractionDigits);
    return fractionDigits.size() == 1 && digits > 0 && digits <= 18
        ? ColumnType.parse("decimal(38," + digits + ")")
        : ColumnType.STRING;
  }

  private String nestedType() {
    return isOnly(Seen.LIST) ? "array<" + element().type() + ">" : objects().type();
  }

  private void seeObject(Map<?, ?> object) {
    seen.add(Seen.OBJECT);
    objects().see(object);
  }

  private ObjectInference objects() {
    if (objects == null) {
      objects = new ObjectInference(field -> new TypeInference(field, depth + 1));
    }
    return objects;
  }

  private TypeInference element() {
    if (element == null) {
      element = new TypeInference(name, depth + 1);
    }
    return element;
  }

  private boolean isOnly(Seen... kinds) {
    return !seen.isEmpty() && List.of(kinds).containsAll(seen);
  }

  private Seen kindOf(TypedValue literal) {
    String text = literal.text();
    return switch (literal.kind()) {
      case BOOLEAN -> Seen.BOOLEAN;
      case DATE -> Seen.DATE;
      case TIMESTAMP -> Seen.TIMESTAMP;
      case FLOAT -> Seen.FRACTION;
      case DECIMAL -> {
        scale = Math.max(scale, new BigDecimal(text).scale());
        yield Seen.DECIMAL;
      }
      case NUMBER ->
          WHOLE.matcher(text).matches()
              ? whole(text)
              : ExactNumbers.fitsDouble(text) ? Seen.FRACTION : Seen.INEXACT;
    };
  }

  private Seen kindOf(String text) {
    if (DIGITS.matcher(text).matches()) {
      return WHOLE.matcher(text).matches() ? whole(text) : Seen.INEXACT;
    }
    Matcher fraction = FRACTION.matcher(text);
    if (!fraction.matches()) {
      return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")
          ? Seen.BOOLEAN
          : timeOrText(text);
    }
    int digits =
        fraction.group(1) == null || fraction.group(2) != null ? 0 : fraction.group(1).length();
    fractionDigits.add(digits);
    trailingZeros |= digits > 1 && text.endsWith("0");
    if (!ExactNumbers.fitsDouble(text.replace(',', '.'))) {
      return Seen.INEXACT;
    }
    return !text.contains(",")
        ? Seen.FRACTION
        : NumberParser.markShownBy(text).isPresent() ? Seen.COMMA_FRACTION : Seen.DOUBTFUL;
  }

  /** A date whose year is last stays text here, since its order of day and month is not known. */
  private static Seen timeOrText(String text) {
    Instant time =
        IsoTimes.fromHive(text)
            .or(() -> TimeParser.inEnglish(text).map(WrittenTime::asStated))
            .orElse(null);
    if (time == null
        || time.getEpochSecond() == -1
        || time.atZone(ZoneOffset.UTC).getYear() % 10_000 <= 0) {
      return Seen.TEXT;
    }
    return CLOCK.matcher(text).find() ? Seen.TIMESTAMP : Seen.DATE;
  }

  private static Seen whole(String digits) {
    return Longs.tryParse(digits) == null
        ? Seen.INEXACT
        : digits.length() > 15 ? Seen.LONG_WHOLE : Seen.WHOLE;
  }
}
