package restate.extension.delta;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.model.EventHour;

/**
 * How far the Delta copy at one location has come.
 *
 * @param version of the Delta table; -1 before its first commit
 * @param run the last whose changes that version holds
 * @param floor the table's, when that version was made
 * @param begun a run that may have committed the next version
 */
record DeltaState(
    String location, long version, long run, @Nullable EventHour floor, @Nullable Long begun) {
  static DeltaState of(Ledger ledger, DeltaSettings settings) {
    String location = settings.location().toString();
    return ledger
        .state(DeltaLedger.INSTANCE)
        .filter(state -> state.location.equals(location))
        .orElse(new DeltaState(location, -1, 0, null, null));
  }

  DeltaState beginning(long from, long by) {
    return new DeltaState(location, from, run, floor, by);
  }

  boolean isUpToDate(Ledger ledger) {
    return begun == null
        && !ledger.hasVersionsAfter(run)
        && (version < 0 || Objects.equals(floor, ledger.cutoffs().table()));
  }
}
