package restate.archive.landing;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import restate.error.Refusal;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowSink;

/** Collects the event hours of a file in which at least half of the records are rows. */
final class HourCollector implements RowSink {
  private static final int REJECTS_READ = 100;

  private final Grain grain;
  private final int most;
  private final SortedSet<Long> hours = new TreeSet<>();
  private long moreRowsThanRejects;

  HourCollector(Grain grain, int most) {
    this.grain = grain;
    this.most = most;
  }

  @Override
  public void rows(RowBatch rows) {
    moreRowsThanRejects += rows.size();
    for (int row = 0; row < rows.size() && hours.size() < most; row++) {
      hours.add(grain.index(rows.eventTime(row)));
    }
  }

  @Override
  public boolean needsWholeTimes() {
    return false;
  }

  @Override
  public void reject(Reject reject) {
    if (--moreRowsThanRejects < -REJECTS_READ) {
      throw new Refusal("It is of another feed.");
    }
  }

  /** Returns true if it has seen no record. */
  boolean isUntouched() {
    return hours.isEmpty() && moreRowsThanRejects == 0;
  }

  List<EventHour> hours() {
    return moreRowsThanRejects < 0 ? List.of() : hours.stream().map(grain::hourAt).toList();
  }
}
