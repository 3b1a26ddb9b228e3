package restate.config;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A key that has a value of some type. If keys are declared below it too, it takes either a value
 * or a mapping.
 *
 * <p>Where a method takes a function, that goes on with the parsed value. It reports a fault as an
 * {@link IllegalArgumentException}, which is then given the key's name, value and line.
 */
public final class ValueKey<T> extends Key {
  private final ValueType<T> type;
  private final @Nullable String defaultText;

  ValueKey(String path, ValueType<T> type, @Nullable String defaultText, String description) {
    super(path, description);
    this.type = type;
    this.defaultText = defaultText;
  }

  private ValueKey(ValueKey<T> any, String name) {
    super(any, name);
    this.type = any.type;
    this.defaultText = any.defaultText;
  }

  ValueType<T> type() {
    return type;
  }

  /** Returns the default as a user would write it. */
  Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  /** Returns one of the keys that {@code NAME} stands for. Its scope is this key's parent. */
  public ValueKey<T> named(String chosen) {
    return new ValueKey<>(this, chosen);
  }

  /** Returns the value, or else the default. A key that has no default must be set. */
  public T get(YamlSection scope) {
    Optional<T> given = find(scope);
    return given.isPresent() ? given.get() : type.parse(requireNonNull(defaultText), Path.of(""));
  }

  /** Lets the flag of the same name override the key. Both must be valid. */
  T get(YamlSection scope, Optional<String> flag) {
    T configured = get(scope);
    return fromFlag(flag, Path.of("")).orElse(configured);
  }

  /** Parses the flag of the same name. A path in it is relative to this folder. */
  Optional<T> fromFlag(Optional<String> flag, Path folder) {
    return flag.map(
        given -> Configuration.flag("--" + name(), given, text -> type.parse(text, folder)));
  }

  /** Returns the value that the file gives. */
  public Optional<T> find(YamlSection scope) {
    return find(scope, Function.identity());
  }

  public <R> Optional<R> find(YamlSection scope, Function<T, R> then) {
    YamlSection section = parent(scope);
    return section.value(name(), parser(section, then));
  }

  /** Returns the values of a list. A single value counts as a list of one. */
  public List<T> list(YamlSection scope) {
    return list(scope, Function.identity());
  }

  public <R> List<R> list(YamlSection scope, Function<T, R> then) {
    YamlSection section = parent(scope);
    return section.list(name(), parser(section, then));
  }

  /** Reads a list whose elements are each a value or a mapping. */
  <R> List<R> list(YamlSection scope, Function<T, R> then, Function<YamlSection, R> mapping) {
    YamlSection section = parent(scope);
    return section.list(name(), parser(section, then), mapping);
  }

  /** Returns the secret in the environment variable that this key names. It is looked up on use. */
  public Optional<Supplier<String>> secret(YamlSection scope) {
    return parent(scope).secret(name());
  }

  /**
   * Returns all that {@code NAME} stands for, as settings for another program, and registers the
   * secrets among them.
   */
  public Map<String, String> settings(YamlSection scope) {
    return parent(scope).asSettings();
  }

  private <R> Function<String, R> parser(YamlSection section, Function<T, R> then) {
    return text -> then.apply(type.parse(text, section.base(name())));
  }
}
