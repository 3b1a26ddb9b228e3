package restate.model;

import restate.error.Wording;

/**
 * A record that cannot be converted to a row.
 *
 * @param line the line on which it starts, counted from 1, or its record number in a binary file
 * @param raw its text; in a binary file, the record as JSON
 */
public record Reject(String file, long line, String reason, String raw) {
  private static final int LONGEST_RAW = 64 * 1024;

  public Reject {
    if (raw.length() > LONGEST_RAW) {
      raw = raw.substring(0, raw.offsetByCodePoints(LONGEST_RAW + 1, -1));
    }
  }

  @Override
  public String toString() {
    return Wording.printable(file) + ", line " + line + ": " + reason + ".";
  }
}
