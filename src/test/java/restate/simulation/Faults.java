package restate.simulation;

import java.util.Map;

/**
 * What goes wrong for a process.
 *
 * @param atStep the fault that it meets at each of some steps, which are counted from 1
 * @param onTable whether only the steps that change the table, its folder or a note of swaps count
 * @param statementFaults the chance that a statement which changes the table goes wrong
 */
record Faults(Map<Integer, Kind> atStep, boolean onTable, double statementFaults) {
  static final Faults NONE = new Faults(Map.of(), false, 0);

  enum Kind {
    KILL,
    /**
     * The process stands still for up to a minute and a half, and may or may not lose its lease.
     */
    FREEZE,
    /** The process stands still for long enough to let several others come and go. */
    LONG_FREEZE,
    /** The call fails, and does nothing. */
    REFUSAL,
    /** The call does its work, and then fails. */
    LOST_REPLY
  }

  static Faults at(int step, Kind kind) {
    return new Faults(Map.of(step, kind), false, 0);
  }

  /** Returns these faults, for which only the steps that change the table count. */
  Faults aimedAtTable() {
    return new Faults(atStep, true, statementFaults);
  }
}
