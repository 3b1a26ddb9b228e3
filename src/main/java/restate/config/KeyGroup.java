package restate.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Declares the keys that one class reads, while that class is initialized. A {@link Key} explains
 * the paths. Descriptions are Markdown, and editors show them too.
 */
public final class KeyGroup {
  private final String title;
  private final List<Key> keys = new ArrayList<>();

  /** The reference page lists the groups that have one title together. */
  public KeyGroup(String title) {
    this.title = title;
  }

  @CanIgnoreReturnValue
  public Key section(String path, String description) {
    return add(new Key(path, description));
  }

  /** Declares a key that has no default, or whose default depends on something else. */
  public <T> ValueKey<T> value(String path, ValueType<T> type, String description) {
    return add(new ValueKey<>(path, type, null, description));
  }

  /** Declares a key with a default, which is given as a user would write it. */
  public <T> ValueKey<T> value(
      String path, ValueType<T> type, String defaultText, String description) {
    return add(new ValueKey<>(path, type, defaultText, description));
  }

  String title() {
    return title;
  }

  List<Key> keys() {
    return Collections.unmodifiableList(keys);
  }

  private <K extends Key> K add(K key) {
    keys.add(key);
    return key;
  }
}
