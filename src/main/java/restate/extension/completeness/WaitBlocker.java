package restate.extension.completeness;

import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.extension.kafka.KafkaOffsets;
import restate.extension.rollup.RollupStatus;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.table.Workspace;

/**
 * Something that keeps event hours from passing. {@code wait} and the markers share these.
 *
 * @param periods those that it is about, if it is about any
 */
public record WaitBlocker(
    WaitResult.Reason reason, RangeSet<Long> hours, Optional<PeriodRange> periods, String message) {

  public static WaitBlocker watermark(Arrivals arrivals) {
    Optional<Instant> watermark = arrivals.watermark();
    return new WaitBlocker(
        WaitResult.Reason.WATERMARK,
        ImmutableRangeSet.of(
            watermark.map(time -> Range.atLeast(arrivals.grain().index(time))).orElse(Range.all())),
        Optional.empty(),
        watermark
            .map(time -> "The watermark is at " + time + ".")
            .orElse("There is no watermark, since no rows have been loaded."));
  }

  /** Gaps, refusals, changes that are under way, and expiry. */
  public static List<WaitBlocker> inLedger(Arrivals arrivals) {
    List<WaitBlocker> found = new ArrayList<>();
    for (PeriodRange gap : arrivals.gaps(arrivals.periods())) {
      found.add(
          new WaitBlocker(
              WaitResult.Reason.GAP,
              ImmutableRangeSet.of(arrivals.hoursNear(gap)),
              Optional.of(gap),
              gap
                  + " has not been loaded. If it will never come: restate reprocess --process-time "
                  + gap
                  + " --empty"));
    }
    Ledger ledger = arrivals.ledger();
    for (Entry.Refused refused : ledger.refusals()) {
      PeriodRange period = new PeriodRange(refused.processTime(), refused.processTime());
      found.add(
          new WaitBlocker(
              WaitResult.Reason.REFUSED,
              ImmutableRangeSet.of(arrivals.hoursNear(period)),
              Optional.of(period),
              "A file of " + period + " was refused. See: restate status"));
    }
    ledger.unfinished().forEach(period -> found.add(unfinished(arrivals, period)));
    ledger.maintenance().chores().forEach(chore -> found.add(unfinished(arrivals.grain(), chore)));
    ledger.intake().ifPresent(intake -> found.addAll(kafka(arrivals, intake)));
    EventHour floor = ledger.cutoffs().table();
    if (floor != null) {
      found.add(
          new WaitBlocker(
              WaitResult.Reason.EXPIRED,
              ImmutableRangeSet.of(Range.lessThan(arrivals.grain().index(floor.start()))),
              Optional.empty(),
              "Event hours before " + floor + " have expired."));
    }
    return found;
  }

  /**
   * What has yet to come from Kafka holds up the hours that a watermark of its own would not have
   * passed.
   */
  private static List<WaitBlocker> kafka(Arrivals arrivals, KafkaOffsets intake) {
    long delay = arrivals.settings().completeness().delay().toSeconds();
    List<WaitBlocker> found = new ArrayList<>();
    for (KafkaOffsets.Cursor cursor :
        intake.position().cursors().stream().filter(KafkaOffsets.Cursor::isBehind).toList()) {
      Instant reached = cursor.reached();
      found.add(
          new WaitBlocker(
              WaitResult.Reason.KAFKA,
              ImmutableRangeSet.of(
                  reached == null
                      ? Range.all()
                      : Range.atLeast(arrivals.step(reached.getEpochSecond() - delay))),
              Optional.empty(),
              "Partition "
                  + cursor.partition()
                  + " of "
                  + intake.position().topic()
                  + " is "
                  + Wording.count(cursor.end() - cursor.next(), "offset")
                  + " behind, for a failed run or an open transaction. Next: restate land"));
    }
    for (ProcessTime period : new TreeSet<>(intake.waiting().values())) {
      found.add(
          new WaitBlocker(
              WaitResult.Reason.KAFKA,
              ImmutableRangeSet.of(
                  Range.closed(
                          arrivals.step(arrivals.start(period) - delay), arrivals.lastHour(period))
                      .canonical(DiscreteDomain.longs())),
              Optional.of(new PeriodRange(period, period)),
              "Records of "
                  + period
                  + " have been landed and not loaded. Next: restate land && restate load"));
    }
    return found;
  }

  /** A rollup that is behind holds up every hour. */
  public static List<WaitBlocker> followers(Workspace workspace, Ledger ledger) {
    return RollupStatus.of(workspace.settings(), ledger).stream()
        .filter(RollupStatus::behind)
        .map(
            rollup ->
                new WaitBlocker(
                    WaitResult.Reason.ROLLUP,
                    ImmutableRangeSet.of(Range.all()),
                    Optional.empty(),
                    rollup.fault() + ". If no run is at work on it: " + rollup.next()))
        .toList();
  }

  private static WaitBlocker unfinished(Grain grain, Entry.MaintenanceIntent chore) {
    RangeSet<Long> hours = TreeRangeSet.create();
    if (chore instanceof Entry.CompactionIntent rewriting) {
      rewriting.parts().stream()
          .map(part -> grain.index(part.hour().start()))
          .forEach(hour -> hours.add(Range.closedOpen(hour, hour + 1)));
    } else if (chore instanceof Entry.ImportIntent) {
      hours.add(Range.all());
    }
    return new WaitBlocker(
        WaitResult.Reason.UNFINISHED,
        hours,
        Optional.empty(),
        "A " + chore.kind() + " is unfinished. If no run is at work on it: restate load");
  }

  /** Besides the hours near it, any that it has rows in, however late they were. */
  private static WaitBlocker unfinished(Arrivals arrivals, ProcessTime period) {
    PeriodRange range = new PeriodRange(period, period);
    PeriodHistory history = arrivals.ledger().period(period);
    RangeSet<Long> hours = TreeRangeSet.create(List.of(arrivals.hoursNear(range)));
    Stream.concat(
            history.current().stream(), history.unfinished().stream().map(PeriodChange::version))
        .flatMap(version -> version.hours().keySet().stream())
        .map(hour -> arrivals.grain().index(hour.start()))
        .forEach(hour -> hours.add(Range.closedOpen(hour, hour + 1)));
    return new WaitBlocker(
        WaitResult.Reason.UNFINISHED,
        hours,
        Optional.of(range),
        "A change to " + period + " is unfinished. If no run is at work on it: restate load");
  }
}
