package restate.format.record;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One record, split into fields.
 *
 * <p>A value is null, a {@code String} of text that somebody wrote, a {@link TypedValue}, a {@code
 * byte[]}, or a {@code List} or {@code Map} of values.
 *
 * @param line the line on which the record starts, or its record number in a binary file
 * @param names the field names, or null if fields are matched by position
 * @param problem why the record could not be split, or null if it could
 */
public record RawRecord(
    long line,
    @Nullable List<String> names,
    List<@Nullable Object> values,
    Supplier<String> raw,
    @Nullable String problem) {

  public static final String NOT_UTF_8 =
      "the line is not UTF-8; if the file has another encoding, set source.encoding";
  private static final String DROPPED = "a rule of source.drop applies to it";

  public static RawRecord dropped(long line) {
    return dropped(line, "");
  }

  public static RawRecord dropped(long line, String raw) {
    return malformed(line, raw, DROPPED);
  }

  public boolean isDropped() {
    return DROPPED.equals(problem);
  }

  /** Returns true if the line is only {@code null}, as Debezium writes one after each delete. */
  public boolean isTombstone() {
    return problem != null && raw.get().strip().equals("null");
  }

  /** Returns true if the record was read as UTF-8 but its bytes are not valid UTF-8. */
  public boolean isUndecodable() {
    return NOT_UTF_8.equals(problem);
  }

  public static RawRecord malformed(long line, String raw, String problem) {
    return new RawRecord(line, null, List.of(), () -> raw, problem);
  }

  /** Returns a reject of binary data, which is shown in Base64. */
  public static RawRecord malformed(long number, byte[] raw, String problem) {
    return malformed(number, "base64:" + Base64.getEncoder().encodeToString(raw), problem);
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
