package restate.schema;

import java.util.Optional;
import restate.failure.Wording;

/**
 * What a text table cannot hold. Hive would write such a value all the same, and read back shifted
 * columns, extra rows or null.
 *
 * @param characters those that end a field or a row and are not escaped
 * @param nullText the string that reads back as null
 */
public record TextLimits(String characters, Optional<String> nullText) {
  public static final TextLimits NONE = new TextLimits("", Optional.empty());

  /** Why the table cannot hold this string, if it cannot. */
  public Optional<String> objection(String value) {
    for (int i = 0; i < characters.length(); i++) {
      if (value.indexOf(characters.charAt(i)) >= 0) {
        return Optional.of(
            "which holds "
                + Wording.quoted(characters.substring(i, i + 1))
                + ", a delimiter that the text table does not escape");
      }
    }
    return nullText.filter(value::equals).map(text -> "which the text table reads back as null");
  }
}
