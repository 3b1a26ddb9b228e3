package restate.format.record;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value that its file's schema calls a map. Unlike a record's fields, its keys are data. */
public final class DeclaredMap extends LinkedHashMap<@Nullable Object, @Nullable Object> {
  private static final long serialVersionUID = 1;

  public DeclaredMap() {}

  public DeclaredMap(Map<?, ?> entries) {
    super(entries);
  }
}
