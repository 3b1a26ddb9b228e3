package restate.input;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.input.json.JsonValues;
import restate.input.text.TextFile;

/**
 * One record, split into fields.
 *
 * <p>A value is null, a {@code String} of text that somebody wrote, a {@link TypedValue}, a {@code
 * byte[]}, or a {@code List} or {@code Map} of values.
 *
 * @param line where it starts; in a binary file, its number
 * @param names of the fields; null if they go by position
 * @param problem why it could not be split, if so
 */
public record RawRecord(
    long line,
    @Nullable List<String> names,
    List<@Nullable Object> values,
    Supplier<String> raw,
    @Nullable String problem) {

  private static final String DROPPED = "a rule of source.drop applies to it";

  public static RawRecord dropped(long line) {
    return malformed(line, "", DROPPED);
  }

  public boolean isDropped() {
    return DROPPED.equals(problem);
  }

  /** Whether its bytes are not the text that they were taken for. */
  public boolean isUndecodable() {
    return TextFile.NOT_UTF_8.equals(problem);
  }

  public static RawRecord malformed(long line, String raw, String problem) {
    return new RawRecord(line, null, List.of(), () -> raw, problem);
  }

  public static RawRecord named(long number, List<String> names, List<@Nullable Object> values) {
    return new RawRecord(
        number, names, values, () -> JsonValues.write(byName(names, values)), null);
  }

  public static Map<String, @Nullable Object> byName(
      List<String> names, List<@Nullable Object> values) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      fields.put(names.get(i), values.get(i));
    }
    return fields;
  }
}
