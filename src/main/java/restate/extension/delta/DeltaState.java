package restate.extension.delta;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.model.Omittable;

/**
 * How far the Delta copy at one location has come.
 *
 * @param version the Delta version, or -1 before the first commit
 * @param run the last run whose changes that version includes
 * @param floor the table's retention cut-off when that version was committed
 * @param begun a run that may have committed the next version
 * @param erasures how many of the ledger's erasures its history has been cleaned of
 */
record DeltaState(
    String location,
    long version,
    long run,
    @Nullable EventHour floor,
    @Nullable Long begun,
    @Omittable int erasures) {
  static DeltaState of(Ledger ledger, DeltaSettings settings) {
    String location = settings.location().toString();
    return ledger
        .state(DeltaLedger.PART)
        .filter(state -> state.location.equals(location))
        .orElse(new DeltaState(location, -1, 0, null, null, 0));
  }

  /** Returns the last state of each copy that the ledger has ever had, by location. */
  static Map<String, DeltaState> ofEveryCopy(Ledger ledger) {
    Map<String, DeltaState> last = new LinkedHashMap<>();
    if (ledger.state(DeltaLedger.PART).isPresent()) {
      ledger
          .scans()
          .readAll(DeltaLedger.DeltaEntry.class)
          .forEach(entry -> last.put(entry.mark().location, entry.mark()));
    }
    return last;
  }

  DeltaState beginning(long from, long by) {
    return new DeltaState(location, from, run, floor, by, erasures);
  }

  void recordIn(Run by) {
    by.record(new DeltaLedger.DeltaEntry(by.stamp(), this));
  }

  DeltaState cleanedOf(int count) {
    return new DeltaState(location, version, run, floor, begun, count);
  }

  boolean isUpToDate(Ledger ledger) {
    return begun == null
        && !ledger.scans().hasVersionsAfter(run)
        && (version < 0
            || (Objects.equals(floor, ledger.cutoffs().table())
                && erasures == ledger.erasures().count()));
  }
}
