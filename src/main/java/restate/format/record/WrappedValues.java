package restate.format.record;

import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the objects that stand for one time or number, as Firestore and MongoDB write them. */
public final class WrappedValues {
  /** The keys of epoch seconds in Firestore's server libraries, Java and Rust. */
  private static final List<String> EPOCH_SECONDS =
      List.of("_seconds", "epochSecond", "epochSeconds", "secs_since_epoch");

  /** The keys of seconds that count a duration just as often. */
  private static final List<String> SECONDS = List.of("seconds", "secs", "sec", "tv_sec");

  private static final Pattern NANOS =
      Pattern.compile("_?nano(?:s|sec|seconds|OfSecond|s_since_epoch)?|(?:tv_)?nsecs?");
  private static final Pattern MICROS = Pattern.compile("(?:tv_)?usec");
  private static final Pattern NUMBER =
      Pattern.compile("-?[0-9]{1,40}(?:\\.[0-9]{1,40})?(?:[eE][-+]?[0-9]{1,3})?");
  private static final Pattern ZERO_FRACTION = Pattern.compile("\\.0+$");
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final Range<Long> INSTANTS =
      Range.closed(Instant.MIN.getEpochSecond(), Instant.MAX.getEpochSecond());

  /** Fewer seconds than three years have are more likely a duration than a time. */
  private static final long LONGEST_DURATION = 100_000_000;

  private WrappedValues() {}

  /** Returns what an object or its JSON stands for, or else the value as it is. */
  public static Object plain(Object value) {
    TypedValue wrapped = unwrap(JsonValues.expand(value)).orElse(null);
    return wrapped == null ? value : wrapped;
  }

  /** An object with any other field stands for nothing, since that field would be lost. */
  private static Optional<TypedValue> unwrap(@Nullable Object value) {
    if (!(value instanceof Map<?, ?> fields) || fields.isEmpty() || fields.size() > 3) {
      return Optional.empty();
    }
    return (fields.size() == 1 ? tagged(fields.entrySet().iterator().next()) : labelled(fields))
        .or(() -> counted(fields));
  }

  /** Returns what an object stands for if no column says so. Few seconds are then no time. */
  public static Optional<TypedValue> recognize(@Nullable Object value) {
    return unwrap(value).filter(any -> !mayBeDuration(value));
  }

  private static boolean mayBeDuration(@Nullable Object value) {
    return value instanceof Map<?, ?> fields
        && SECONDS.stream()
            .flatMap(key -> whole(fields.get(key)).stream())
            .anyMatch(seconds -> seconds < LONGEST_DURATION);
  }

  /** Reads MongoDB's Extended JSON, and the timestamps of Firestore's REST interface. */
  private static Optional<TypedValue> tagged(Map.Entry<?, ?> field) {
    Object value = field.getValue();
    return switch (String.valueOf(field.getKey())) {
      case "$date" -> value instanceof String ? time(value) : epochMillis(value);
      case "timestampValue", "__time__" -> time(value);
      case "$numberInt", "$numberLong", "$numberDouble" -> number(value, TypedValue.Kind.NUMBER);
      case "$numberDecimal" -> number(value, TypedValue.Kind.DECIMAL);
      default -> Optional.empty();
    };
  }

  /** Reads the objects that name their own type: PHP's, Parse's, and those of Firestore backups. */
  private static Optional<TypedValue> labelled(Map<?, ?> fields) {
    if (fields.containsKey("timezone_type")
        && fields.get("date") instanceof String local
        && fields.get("timezone") instanceof String zone) {
      return time(local + " " + zone);
    }
    if (fields.size() == 2 && "Date".equals(fields.get("__type"))) {
      return time(fields.get("iso"));
    }
    return fields.size() == 2 && "timestamp".equals(fields.get("__datatype__"))
        ? unwrap(fields.get("value"))
        : Optional.empty();
  }

  /** Reads epoch seconds with their fraction, which Protocol Buffers leaves out if it is zero. */
  private static Optional<TypedValue> counted(Map<?, ?> fields) {
    List<Long> seconds = new ArrayList<>();
    List<Long> nanos = new ArrayList<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = String.valueOf(field.getKey());
      boolean unset = field.getValue() == null && perSecond(key) > 0;
      Long count = whole(unset ? "0" : field.getValue()).orElse(null);
      if (count != null && (EPOCH_SECONDS.contains(key) || SECONDS.contains(key))) {
        seconds.add(count);
      } else if (count != null && count >= 0 && count < perSecond(key)) {
        nanos.add(count * (NANOS_PER_SECOND / perSecond(key)));
      } else if (!"firestore/timestamp/1.0".equals(field.getValue())) {
        return Optional.empty();
      }
    }
    if (seconds.size() != 1 || nanos.size() > 1 || !INSTANTS.contains(seconds.get(0))) {
      return Optional.empty();
    }
    Instant time = Instant.ofEpochSecond(seconds.get(0), nanos.isEmpty() ? 0 : nanos.get(0));
    return Optional.of(TypedValue.timestamp(time, false));
  }

  /** Returns how many of a key's unit make a second, or 0 if the key is no fraction's. */
  private static long perSecond(String key) {
    return NANOS.matcher(key).matches()
        ? NANOS_PER_SECOND
        : MICROS.matcher(key).matches() ? 1_000_000 : 0;
  }

  private static Optional<TypedValue> epochMillis(@Nullable Object value) {
    return whole(value).map(millis -> TypedValue.timestamp(Instant.ofEpochMilli(millis), false));
  }

  private static Optional<TypedValue> time(@Nullable Object value) {
    return value instanceof String text
        ? Optional.of(new TypedValue(TypedValue.Kind.TIMESTAMP, text))
        : Optional.empty();
  }

  private static Optional<TypedValue> number(@Nullable Object value, TypedValue.Kind kind) {
    if (value instanceof String text && NOT_FINITE.contains(text)) {
      return Optional.of(new TypedValue(TypedValue.Kind.NUMBER, text));
    }
    return value instanceof String text && NUMBER.matcher(text).matches()
        ? Optional.of(new TypedValue(kind, text))
        : Optional.empty();
  }

  /** A 64-bit number often comes as text, or wrapped, because JavaScript would round it. */
  private static Optional<Long> whole(@Nullable Object value) {
    Object plain = value instanceof Map ? unwrap(value).orElse(null) : value;
    Object text = plain instanceof TypedValue typed ? typed.text() : plain;
    return Optional.ofNullable(
        text instanceof String digits
            ? Longs.tryParse(ZERO_FRACTION.matcher(digits).replaceFirst(""))
            : null);
  }
}
