package restate.extension.mirror;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Omittable;
import restate.model.PeriodId;
import restate.model.PeriodLength;

/**
 * What a mirror knows of its primary, and how far it has followed.
 *
 * @param due the periods that were behind when the primary was seen, until that load has ended.
 *     Each has the number of the mirror's own version then, or 0.
 * @param copied null until a load has gone through all the periods
 * @param skipped by period, the primary's version that the mirror has been told to do without
 * @param promoted the run that made this table a primary, or null while it is a mirror
 */
record MirrorState(
    Seen seen,
    Map<String, Integer> due,
    @Nullable Copied copied,
    Map<String, Integer> skipped,
    @Nullable Long promoted) {

  /**
   * The primary, as it was last read. This is recorded before anything is copied from it.
   *
   * @param ledger the id of its ledger
   * @param nameZone the zone of its periods, or null if its ledger does not say
   * @param held its periods that were refused or unfinished, for which readers must wait
   * @param refusedHours the event hours for which its refused files have rows
   */
  record Seen(
      String address,
      String ledger,
      LedgerPosition position,
      String eventTime,
      Grain grain,
      PeriodLength period,
      @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ZoneId nameZone,
      List<PeriodId> held,
      @Omittable @JsonInclude(JsonInclude.Include.NON_EMPTY) List<EventHour> refusedHours) {
    Seen {
      refusedHours = Objects.requireNonNullElse(refusedHours, List.of());
    }
  }

  /**
   * A point at which the mirror had every version of the primary, but for those of some periods.
   *
   * @param entries the length of the primary's ledger
   * @param run the primary's last run, which may not have ended
   * @param ownRun the mirror's own last run
   * @param subset a checksum of the mirror's own settings for reading files
   */
  record Copied(long entries, long run, long ownRun, String subset, List<PeriodId> lacking) {}

  static Optional<MirrorState> of(Ledger ledger) {
    return ledger.state(MirrorLedger.PART);
  }

  /** Returns the state while the table is a mirror. */
  static Optional<MirrorState> following(Ledger ledger) {
    return of(ledger).filter(state -> !state.isPromoted());
  }

  /** Returns the state at the promotion, if the table has become a primary. */
  static Optional<MirrorState> ofPromoted(Ledger ledger) {
    return of(ledger).filter(MirrorState::isPromoted);
  }

  static MirrorState beginning(Seen seen) {
    return new MirrorState(seen, Map.of(), null, Map.of(), null);
  }

  boolean isPromoted() {
    return promoted != null;
  }

  MirrorState seeing(Seen now) {
    return new MirrorState(now, due, copied, skipped, promoted);
  }

  MirrorState awaiting(List<PeriodId> periods, Ledger own) {
    Map<String, Integer> versions = new TreeMap<>();
    periods.forEach(period -> versions.put(period.digits(), versionOf(period, own)));
    return new MirrorState(seen, versions, copied, skipped, promoted);
  }

  MirrorState reaching(Copied now, Map<String, Integer> stillSkipped) {
    return new MirrorState(seen, Map.of(), now, stillSkipped, promoted);
  }

  MirrorState skipping(Map<String, Integer> more) {
    Map<String, Integer> all = new TreeMap<>(skipped);
    all.putAll(more);
    return new MirrorState(seen, due, copied, all, promoted);
  }

  MirrorState promotedBy(long run) {
    return new MirrorState(seen, due, copied, skipped, run);
  }

  /** Returns the periods of which the mirror has seen a version that it has not copied. */
  List<PeriodId> lacking(Ledger own) {
    return due.isEmpty() && copied != null
        ? copied.lacking()
        : due.entrySet().stream()
            .filter(then -> !isCopiedSince(new PeriodId(then.getKey()), then.getValue(), own))
            .map(then -> new PeriodId(then.getKey()))
            .toList();
  }

  /** Returns true if the period was due or lacking when this state was recorded, or skipped. */
  boolean mayHaveMissed(PeriodId period) {
    return due.containsKey(period.digits())
        || skipped.containsKey(period.digits())
        || (copied != null && copied.lacking().contains(period));
  }

  /** Records this state, unless the ledger has it already. */
  void recordIn(Run run) {
    if (!of(run.ledger()).equals(Optional.of(this))) {
      run.record(new MirrorLedger.MirrorEntry(run.stamp(), this));
    }
  }

  private static boolean isCopiedSince(PeriodId period, int version, Ledger own) {
    return versionOf(period, own) > version
        && (version == 0
            || own.period(period).versions().stream()
                .map(PeriodHistory.Committed::version)
                .anyMatch(later -> later.number() > version && !later.kind().isConsequence()));
  }

  private static int versionOf(PeriodId period, Ledger own) {
    return own.summary(period).map(PeriodSummary::version).orElse(0);
  }
}
