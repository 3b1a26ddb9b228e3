package restate.rows.timeparts;

import com.google.common.collect.Range;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Counts how a possible part of the event time would move the times of some records. */
final class Shifts {
  /** Rows are often collected a little before or after the period that their file is named for. */
  private static final Duration SLACK = Duration.ofMinutes(15);

  private static final int FEW = 10;

  private final Set<Object> distinct = new HashSet<>();
  private int values;
  private int others;
  private int unknown;
  private int moved;
  private int fitUnmoved;
  private int fitMoved;

  /**
   * Counts a value.
   *
   * @param with the time with the value, or empty if the value's meaning is not known
   * @param period the time that the record's period covers, if that is short enough to tell much
   */
  void add(String value, Instant without, Optional<Instant> with, Optional<Range<Instant>> period) {
    values++;
    if (!varies()) {
      distinct.add(with.isPresent() ? Duration.between(without, with.get()) : value);
    }
    if (!with.equals(Optional.of(without))) {
      moved++;
      unknown += with.isEmpty() ? 1 : 0;
      fitUnmoved += fits(without, period) ? 1 : 0;
      fitMoved += with.filter(time -> fits(time, period)).isPresent() ? 1 : 0;
    }
  }

  /** Counts a value that is no such part. */
  void addOther() {
    others++;
  }

  /** Returns true if several records have the part, and it moves each time alike. */
  boolean isConstant() {
    return values > 1 && !varies();
  }

  /** Returns how many times the part moves, or may move. */
  int moved() {
    return moved;
  }

  /** Returns true if nine values in ten are such parts, since a real feed has some bad rows. */
  boolean isUsual() {
    return values > 0 && values >= 9 * others;
  }

  /** Returns true if too many lines have such a part for that to be chance. */
  boolean isCommon() {
    return isUsual() || (values > 1 && 4 * values >= others);
  }

  /** Returns true once it is plain that the field holds something else. */
  boolean isHopeless() {
    return others > FEW + 20 * values;
  }

  /** Returns true if it is certain that the part moves some time. */
  boolean surelyMoves() {
    return moved > unknown;
  }

  boolean varies() {
    return distinct.size() > 1;
  }

  /**
   * Returns true if the times lie in their periods as they are, and the part would take them out.
   */
  boolean fitsWithout() {
    return 2 * fitUnmoved > moved && fitUnmoved > fitMoved;
  }

  /** Returns true if the part brings the times into their periods. */
  boolean fitsWith() {
    return 2 * fitMoved > moved && fitMoved > fitUnmoved;
  }

  private static boolean fits(Instant time, Optional<Range<Instant>> period) {
    return period
        .filter(span -> !time.isBefore(span.lowerEndpoint().minus(SLACK)))
        .filter(span -> time.isBefore(span.upperEndpoint().plus(SLACK)))
        .isPresent();
  }
}
