package restate.cli;

import restate.error.Wording;

/** Words what {@code unique} has left out. */
final class DuplicateCounts {
  private DuplicateCounts() {}

  static String describe(long duplicates, long differing, long deletes) {
    return Wording.count(duplicates, "duplicate")
        + (differing > 0 ? ", " + Wording.number(differing) + " of them with other values" : "")
        + (deletes > 0 ? ", among them " + Wording.count(deletes, "delete") : "");
  }
}
