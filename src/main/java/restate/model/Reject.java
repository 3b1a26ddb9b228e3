package restate.model;

import restate.error.Wording;

/**
 * A record that cannot be converted to a row.
 *
 * @param line the line on which it starts, counted from 1, or its record number in a binary file
 * @param raw its text; in a binary file, the record as JSON
 */
public record Reject(String file, long line, String reason, String raw) {
  /** Is in the reason if a field has no column. */
  public static final String NO_COLUMN = "there is no column for the field ";

  /** Ends the reason if a record has more fields than there are columns. */
  public static final String SEE_EXTRA_COLUMNS = "; see source.extra-columns";

  private static final int LONGEST_RAW = 64 * 1024;

  public Reject {
    if (raw.length() > LONGEST_RAW) {
      raw = raw.substring(0, raw.offsetByCodePoints(LONGEST_RAW + 1, -1));
    }
  }

  /** Returns true if a new column might make a row of this record. */
  public boolean lacksColumn() {
    return reason.contains(NO_COLUMN) || reason.contains(SEE_EXTRA_COLUMNS);
  }

  @Override
  public String toString() {
    return Wording.printable(file) + ", line " + line + ": " + reason + ".";
  }
}
