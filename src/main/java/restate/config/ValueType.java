package restate.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.model.Durations;

/**
 * The kind of value that a key takes.
 *
 * @param label what to call a value that is none of the words, such as "a duration". It is empty if
 *     only the words are allowed.
 * @param words the values that an editor offers
 * @param shape a regular expression that every other value matches, if there is one. JSON Schema
 *     must understand it too.
 * @param parser takes the text and the folder for relative paths, and reports a fault as an {@link
 *     IllegalArgumentException}
 */
public record ValueType<T>(
    String label, List<String> words, @Nullable String shape, BiFunction<String, Path, T> parser) {
  public static final ValueType<String> TEXT = text("text");
  public static final ValueType<String> VARIABLE = text("the name of an environment variable");
  public static final ValueType<Boolean> BOOLEAN = oneOf("true", "false").map(Boolean::valueOf);
  public static final ValueType<Integer> POSITIVE =
      matching("a whole number above 0", "[1-9][0-9]{0,8}", "use a whole number above 0")
          .map(Integer::valueOf);
  public static final ValueType<Duration> DURATION =
      new ValueType<>(
          "a duration", List.of(), "0|" + Durations.SHAPE, (text, base) -> Durations.parse(text));
  public static final ValueType<Duration> TIMEOUT =
      DURATION.parsedBy(Durations::parseTimeout).called("a duration from `1s` to `7d`");
  public static final ValueType<Address> ADDRESS =
      new ValueType<>("a path or URI", List.of(), null, Address::parse);
  public static final ValueType<Path> LOCAL_PATH =
      new ValueType<>("a local path", List.of(), null, (text, base) -> base.resolve(text));

  /** Returns a type that takes any text as it is. */
  public static ValueType<String> text(String label) {
    return of(label, Function.identity());
  }

  public static <T> ValueType<T> of(String label, Function<String, T> parser) {
    return new ValueType<>(label, List.of(), null, (text, base) -> parser.apply(text));
  }

  /** Returns a type of text that must match, and whose faults come with this advice. */
  public static ValueType<String> matching(String label, String regex, String advice) {
    return new ValueType<>(
        label,
        List.of(),
        regex,
        (text, base) -> {
          if (!text.matches(regex)) {
            throw new IllegalArgumentException(advice);
          }
          return text;
        });
  }

  /** Returns a choice of words, which may be written in any case. */
  public static ValueType<String> oneOf(String... choices) {
    List<String> words = List.of(choices);
    return new ValueType<>("", words, null, (text, base) -> choose(text, words));
  }

  public static <E extends Enum<E>> ValueType<E> oneOf(Class<E> type) {
    List<String> words = new ArrayList<>();
    for (E constant : type.getEnumConstants()) {
      words.add(constant.name().toLowerCase(Locale.ROOT));
    }
    return oneOf(words.toArray(new String[0]))
        .map(word -> Enum.valueOf(type, word.toUpperCase(Locale.ROOT)));
  }

  T parse(String text, Path base) {
    return parser.apply(text, base);
  }

  /** Returns a type that goes on to check or convert each value. */
  public <R> ValueType<R> map(Function<T, R> then) {
    return new ValueType<>(label, words, shape, parser.andThen(then));
  }

  /** Returns a type that is written like this one. */
  <R> ValueType<R> parsedBy(Function<String, R> other) {
    return new ValueType<>(label, words, shape, (text, base) -> other.apply(text));
  }

  public ValueType<T> called(String other) {
    return new ValueType<>(other, words, shape, parser);
  }

  /** Names some values that the parser takes. */
  public ValueType<T> offering(String... values) {
    return new ValueType<>(label, List.of(values), shape, parser);
  }

  /** Returns a type that also takes a word, such as {@code auto}, which stands for no value. */
  public ValueType<Optional<T>> or(String word) {
    List<String> all = new ArrayList<>(words);
    all.add(0, word);
    return new ValueType<>(
        label,
        all,
        shape,
        (text, base) -> text.equals(word) ? Optional.empty() : Optional.of(parse(text, base)));
  }

  private static String choose(String text, List<String> words) {
    String choice = text.toLowerCase(Locale.ROOT);
    if (!words.contains(choice)) {
      throw new IllegalArgumentException("use " + String.join(" or ", words));
    }
    return choice;
  }
}
