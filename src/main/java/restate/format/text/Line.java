package restate.format.text;

import org.jspecify.annotations.Nullable;
import restate.format.record.RawRecord;

/**
 * One line of text. Lines count from 1.
 *
 * @param ending the line break; empty on a last line that has none
 * @param problem why its bytes could not be decoded, or null if they could
 */
public record Line(long number, String text, String ending, @Nullable String problem) {
  public RawRecord rejected(String why) {
    return RawRecord.malformed(number, text, why);
  }
}
