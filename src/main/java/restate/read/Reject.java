package restate.read;

import restate.failure.Wording;

/** A record that cannot be a row. Lines count from 1. */
public record Reject(String file, long line, String reason) {
  @Override
  public String toString() {
    return Wording.printable(file) + ", line " + line + ": " + reason + ".";
  }
}
