package restate.rows.timeparts;

import java.util.List;
import java.util.Optional;

/**
 * A part of the event time that records may keep apart from it.
 *
 * @param field the path of the field that is this part, or empty if the part only follows the time
 *     in the line
 * @param changesTimes whether some sampled time would be another with it
 */
public record DetachedPart(Kind kind, List<String> field, Verdict verdict, boolean changesTimes) {
  /** The kinds, in the order in which they are to be added to a time. */
  public enum Kind {
    TIME_OF_DAY,
    /** Digits that a delimiter or a pattern has cut off the seconds. */
    FRACTION,
    /** A number of milliseconds, microseconds or nanoseconds in a field that is named so. */
    COUNTED_FRACTION,
    HALF_OF_DAY,
    /** The whole time again, in a form that needs no zone. */
    UTC_TIME,
    ZONE,
    /** A zone in a form that no time may end in, such as a number of minutes. */
    UNREADABLE_ZONE
  }

  /** What the sample shows. */
  public enum Verdict {
    BELONGS,
    DOUBTFUL,
    /** The times are right without it, as times in UTC are beside a user's zone. */
    UNRELATED;

    /** Returns this verdict if the condition holds, and otherwise none. */
    Optional<Verdict> onlyIf(boolean condition) {
      return condition ? Optional.of(this) : Optional.empty();
    }
  }

  /** Returns true if the times cannot be trusted without the part. */
  public boolean isNeeded() {
    return changesTimes && verdict != Verdict.UNRELATED;
  }
}
