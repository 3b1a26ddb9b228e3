package restate.ledger;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * The position that a ledger had reached when it last changed its table. The table stores it in the
 * property {@code restate.position}, which reveals a ledger restored from an older backup.
 *
 * @param entry the number of an entry
 * @param checksum the checksum of that entry, needed because a restored ledger reuses numbers
 * @param run the number of the last run at that time
 */
public record LedgerPosition(long entry, String checksum, long run, Instant at) {
  private static final Pattern TEXT =
      Pattern.compile("entry ([0-9]{1,18}) \\(([0-9a-f]*)\\), run ([0-9]{1,18}), (\\S+)");

  /** Parses a position. Malformed text gives a position that no ledger has. */
  public static LedgerPosition parse(String text) {
    Matcher parts = TEXT.matcher(text);
    try {
      if (parts.matches()) {
        return new LedgerPosition(
            Long.parseLong(parts.group(1)),
            parts.group(2),
            Long.parseLong(parts.group(3)),
            Instant.parse(parts.group(4)));
      }
    } catch (DateTimeParseException e) {
      LoggerFactory.getLogger(LedgerPosition.class).debug("Not a position", e);
    }
    return new LedgerPosition(0, "", 0, Instant.MAX);
  }

  @Override
  public String toString() {
    return "entry " + entry + " (" + checksum + "), run " + run + ", " + at;
  }
}
