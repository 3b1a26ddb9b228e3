package restate.archive.landing;

import java.time.Instant;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import restate.error.Refusal;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.ledger.PresentSettings;
import restate.ledger.RefusedRows;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.rows.RowReader;

/** Collects the event hours of files that are not loaded, so that readers of those hours wait. */
final class HourCollector implements RowReader.RejectTimeSink {
  /** A file that may be of another feed is given up at this many more rejects than rows. */
  private static final int MOST_FOREIGN = 100;

  /** Any other is read on, until all files have had this many. A reject is slow to read. */
  private static final int MOST_REJECTS = 1_000_000;

  private final PresentSettings present;
  private final ReadSpec readSpec;
  private final Grain grain;
  private final boolean mayBeForeign;
  private final NavigableSet<Long> hours = new TreeSet<>();
  private long lastHour = Long.MIN_VALUE;
  private long moreRowsThanRejects;
  private long rejects;
  private long withoutTime;
  private boolean inDoubt;

  HourCollector(PresentSettings present, ReadSpec readSpec, boolean mayBeForeign) {
    this.present = present;
    this.readSpec = readSpec.takingNewFields();
    this.grain = present.grain();
    this.mayBeForeign = mayBeForeign;
  }

  /** Reads as much of the file as can be read, and returns whether any of it was a record. */
  boolean read(InputFile file, Optional<PeriodId> period) {
    ReadHints hints = ReadHints.fresh(period).withMaskKey(present.settings().shaping().maskKey());
    InputFile keyed =
        new InputFile(file.name(), file.location(), file.size(), hints, file.progress());
    moreRowsThanRejects = 0;
    try {
      RowReader.read(keyed, readSpec, present.shape(readSpec), this);
    } catch (Refusal cutShortOrForeign) {
      inDoubt = true;
    }
    return !hours.isEmpty() || withoutTime > 0;
  }

  @Override
  public void rows(RowBatch rows) {
    moreRowsThanRejects += rows.size();
    for (int row = 0; row < rows.size(); row++) {
      add(rows.eventTime(row));
    }
  }

  @Override
  public boolean needsWholeTimes() {
    return false;
  }

  @Override
  public void rejectAt(Instant eventTime, boolean isCertain) {
    inDoubt |= !isCertain;
    withoutTime--;
    add(eventTime);
  }

  @Override
  public void reject(Reject reject) {
    rejects++;
    withoutTime++;
    moreRowsThanRejects--;
    if (moreRowsThanRejects < -MOST_FOREIGN && (mayBeForeign || rejects > MOST_REJECTS)) {
      throw new Refusal("It is of another feed.");
    }
  }

  /** Returns true if every record was read, and had a time. */
  boolean sawEveryTime() {
    return !inDoubt && withoutTime == 0;
  }

  /** Returns true if at least half of the last file's records were rows. */
  boolean hadMostlyRows() {
    return moreRowsThanRejects >= 0;
  }

  List<EventHour> hours() {
    return hours.stream().map(grain::hourAt).toList();
  }

  /** A full list keeps its first and last hour, since it stands for all those between. */
  private void add(Instant eventTime) {
    long hour = grain.index(eventTime);
    if (hour != lastHour && hours.add(hour) && hours.size() > RefusedRows.MOST_HOURS) {
      hours.remove(hours.higher(hours.first()));
    }
    lastHour = hour;
  }
}
