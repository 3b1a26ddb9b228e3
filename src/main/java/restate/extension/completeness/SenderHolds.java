package restate.extension.completeness;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.RangeSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import restate.extension.MissingSender;
import restate.extension.completeness.senders.Senders;
import restate.model.EventHour;

/** Decides which event hours wait for the missing senders. */
final class SenderHolds {
  /** An hour that lacks less than this share, of all senders together, waits for none of them. */
  private static final double MATERIAL = 0.01;

  private final Arrivals arrivals;
  private final HourRule rule;
  private final double tolerated;
  private final Map<Long, Double> lacking = new HashMap<>();

  SenderHolds(Arrivals arrivals, HourRule rule) {
    this.arrivals = arrivals;
    this.rule = rule;
    this.tolerated = 1 - rule.complete().orElse(HourRule.USUAL_SHARE);
    for (Senders.Missing sender : arrivals.senders().missing()) {
      sender.lacks().forEach((hour, lack) -> lacking.merge(hour, lack.ofHour(), Double::sum));
    }
  }

  /** Returns the missing senders, largest first. */
  List<MissingSender> missing() {
    return arrivals.senders().missing().stream().map(this::describe).toList();
  }

  List<Blocker> blockers() {
    return missing().stream()
        .filter(sender -> !sender.heldHours().isEmpty())
        .map(
            sender ->
                new Blocker(
                    Blocker.SENDER,
                    arrivals.steps(sender.heldHours().stream()),
                    sender.since(),
                    sender.describe()
                        + " Load its files when they land. If they never will: "
                        + sender.remedy()))
        .toList();
  }

  /**
   * An hour waits for a sender of whose rows it lacks more than the rule lets any hour lack. The
   * first files of the newest period take back no hour that a chosen delay had let pass.
   */
  private MissingSender describe(Senders.Missing sender) {
    boolean overdue = !sender.since().equals(arrivals.newest());
    RangeSet<Long> passed =
        !overdue && rule.usesWatermark() && rule.trustsWatermark()
            ? LedgerBlockers.watermark(arrivals.before(sender.since())).hours().complement()
            : ImmutableRangeSet.of();
    List<EventHour> held =
        sender.lacks().entrySet().stream()
            .filter(hour -> hour.getValue().ofSender() > tolerated)
            .map(Map.Entry::getKey)
            .filter(hour -> lacking.getOrDefault(hour, 0.0) >= Math.min(MATERIAL, tolerated))
            .filter(hour -> !passed.contains(hour))
            .map(arrivals.grain()::hourAt)
            .toList();
    return new MissingSender(
        sender.name(), sender.since(), sender.through(), overdue, sender.share(), held);
  }
}
