package restate.extension;

import java.util.List;
import java.util.Locale;
import restate.error.Wording;
import restate.model.EventHour;
import restate.model.PeriodId;

/**
 * A collector, host or partition of the feed whose rows are missing from loaded periods.
 *
 * @param since the first period that lacks its rows
 * @param through the last such period, which is the newest one while it is silent
 * @param overdue false while it is missing from the newest period alone, whose files may still be
 *     landing. That holds hours, but is no cause for alarm.
 * @param share its usual share of those periods' records
 * @param heldHours the event hours that wait for it, oldest first. A very small sender holds none.
 */
public record MissingSender(
    String name,
    PeriodId since,
    PeriodId through,
    boolean overdue,
    double share,
    List<EventHour> heldHours) {

  /** Returns the one of the senders for which the hour waits, or their number, or an empty text. */
  public static String holding(EventHour hour, List<MissingSender> senders) {
    List<String> names =
        senders.stream()
            .filter(sender -> sender.heldHours.contains(hour))
            .map(MissingSender::name)
            .distinct()
            .toList();
    return names.size() > 1 ? Wording.count(names.size(), "sender") : Wording.some(names);
  }

  /** Returns a sentence that names the sender, the periods and its share. */
  public String describe() {
    return String.format(
        Locale.ROOT,
        "Sender %s %s, and usually has %s of the rows.",
        Wording.printable(name),
        overdue
            ? "is missing from " + since + (since.equals(through) ? "" : " to " + through)
            : "has yet to send " + since,
        share < 0.001 ? "under 0.1%" : String.format(Locale.ROOT, "%.1f%%", 100 * share));
  }

  /** Returns the command that stops the wait for it. */
  public String remedy() {
    return "restate skip --sender " + Wording.shellWord(name) + " --reason TEXT";
  }
}
