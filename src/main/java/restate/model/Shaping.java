package restate.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules that leave records out or change their values while a file is read.
 *
 * @param masked the columns that hold an HMAC in place of their values
 * @param maskKey the {@link MaskKey#fingerprint} of the key with which they are masked
 */
public record Shaping(
    List<DropRule> drop,
    @Nullable EventTimeRange range,
    List<String> masked,
    @Nullable String maskKey) {
  public static final Shaping NONE = new Shaping(List.of(), null, List.of(), null);

  /** Returns the drop rules that test a field as the file has it. */
  public List<DropRule> fieldRules() {
    return drop.stream().filter(rule -> rule.formula() == null).toList();
  }

  /** Returns the conditions of the drop rules that are in SQL. */
  public List<Formula> conditions() {
    return drop.stream().flatMap(rule -> Stream.ofNullable(rule.formula())).toList();
  }

  public Shaping withMasks(List<String> columns, @Nullable String key) {
    return new Shaping(drop, range, columns, key);
  }
}
