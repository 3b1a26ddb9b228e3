package restate.simulation;

import java.util.Map;

/**
 * What goes wrong for a process.
 *
 * @param atStep the fault that it meets at each of some steps, which are counted from 1
 * @param counted the least that a step must do to be counted
 * @param statementFaults the chance that a statement which changes the table goes wrong
 */
record Faults(Map<Integer, Kind> atStep, Step counted, double statementFaults) {
  static final Faults NONE = new Faults(Map.of(), Step.ANY, 0);

  enum Kind {
    KILL,
    /**
     * The process stands still for up to a minute and a half, and may or may not lose its lease.
     */
    FREEZE,
    /** The process stands still for long enough to let several others come and go. */
    LONG_FREEZE,
    /** The call fails. A statement may have done a part of its work. */
    REFUSAL,
    /** The call does its work, and then fails. */
    LOST_REPLY,
    /** The call fails. A statement still lands, up to two minutes later. */
    DELAY
  }

  /** What a step does. Each kind is also one of those before it. */
  enum Step {
    ANY,
    /**
     * Changes something. A kill before any other step leaves what a kill before the next change
     * does.
     */
    CHANGE,
    /** Changes the table, its folder or a note of swaps. */
    TABLE_CHANGE,
    /** Asks an Iceberg catalog to commit. */
    COMMIT
  }

  static Faults at(int step, Kind kind) {
    return new Faults(Map.of(step, kind), Step.ANY, 0);
  }

  Faults counting(Step least) {
    return new Faults(atStep, least, statementFaults);
  }
}
