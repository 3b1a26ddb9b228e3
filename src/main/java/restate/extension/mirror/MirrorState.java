package restate.extension.mirror;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.model.Grain;
import restate.model.PeriodLength;
import restate.model.ProcessTime;

/**
 * What a mirror knows of its primary, and how far it has followed.
 *
 * @param due the periods that were behind when the primary was seen, until that load has ended
 * @param copied null until a load has gone through all the periods
 * @param skipped by period, the primary's version that the mirror has been told to do without
 * @param promoted the run that made this table a primary, or null while it is a mirror
 */
record MirrorState(
    Seen seen,
    List<ProcessTime> due,
    @Nullable Copied copied,
    Map<String, Integer> skipped,
    @Nullable Long promoted) {

  /**
   * The primary, as it was last read. This is recorded before anything is copied from it.
   *
   * @param ledger the id of its ledger
   * @param held its periods that were refused or unfinished, for which readers must wait
   */
  record Seen(
      String address,
      String ledger,
      LedgerPosition position,
      String eventTime,
      Grain grain,
      PeriodLength period,
      List<ProcessTime> held) {}

  /**
   * A point at which the mirror had every version of the primary, but for those of some periods.
   *
   * @param entries the length of the primary's ledger
   * @param run the primary's last run, which may not have ended
   * @param ownRun the mirror's own last run
   * @param subset a checksum of the mirror's own settings for reading files
   */
  record Copied(long entries, long run, long ownRun, String subset, List<ProcessTime> lacking) {}

  static Optional<MirrorState> of(Ledger ledger) {
    return ledger.state(MirrorLedger.INSTANCE);
  }

  static MirrorState beginning(Seen seen) {
    return new MirrorState(seen, List.of(), null, Map.of(), null);
  }

  boolean isPromoted() {
    return promoted != null;
  }

  MirrorState seeing(Seen now) {
    return new MirrorState(now, due, copied, skipped, promoted);
  }

  MirrorState awaiting(List<ProcessTime> periods) {
    return new MirrorState(seen, periods, copied, skipped, promoted);
  }

  MirrorState reaching(Copied now, Map<String, Integer> stillSkipped) {
    return new MirrorState(seen, List.of(), now, stillSkipped, promoted);
  }

  MirrorState skipping(Map<String, Integer> more) {
    Map<String, Integer> all = new TreeMap<>(skipped);
    all.putAll(more);
    return new MirrorState(seen, due, copied, all, promoted);
  }

  MirrorState promotedBy(long run) {
    return new MirrorState(seen, due, copied, skipped, run);
  }

  /** Returns the periods of which it has seen a version that it is not known to have copied. */
  List<ProcessTime> lacking() {
    return due.isEmpty() && copied != null ? copied.lacking() : due;
  }

  /** Records this state, unless the ledger has it already. */
  void recordIn(Run run) {
    if (!of(run.ledger()).equals(Optional.of(this))) {
      run.record(new MirrorLedger.MirrorEntry(run.allocateStamp(), this));
    }
  }
}
