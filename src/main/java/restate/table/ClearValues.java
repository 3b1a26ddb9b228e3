package restate.table;

import java.util.stream.Stream;
import restate.format.record.FieldNames;
import restate.model.MaskKey;
import restate.model.PrivacyRules;

/** Tells whether a value may be a clear one that the privacy rules hide. */
public final class ClearValues {
  private ClearValues() {}

  /** Returns true if the rules hide the column, or a field in it. */
  public static boolean concern(PrivacyRules rules, String column) {
    return rules.masked().containsKey(column) || ignoredFields(rules, column).findAny().isPresent();
  }

  /** A nested value is not searched for a field's name, so any such value counts. */
  public static boolean mayBe(PrivacyRules rules, String column, Object value) {
    if (rules.masked().containsKey(column)) {
      return !value.toString().matches(MaskKey.MASK + " *");
    }
    return ignoredFields(rules, column)
        .anyMatch(
            field -> !(value instanceof String text) || FieldNames.essence(text).contains(field));
  }

  /** Returns the letters and digits in the name of each ignored field of a column. */
  public static Stream<String> ignoredFields(PrivacyRules rules, String column) {
    return rules.ignored().stream()
        .filter(path -> path.startsWith(column + "."))
        .map(path -> FieldNames.essence(path.substring(path.lastIndexOf('.') + 1)));
  }
}
