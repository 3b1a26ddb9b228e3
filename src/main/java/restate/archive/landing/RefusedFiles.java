package restate.archive.landing;

import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.ledger.Entry;
import restate.ledger.PresentSettings;
import restate.ledger.RefusedRows;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.storage.Checksum;

/**
 * Finds the event hours of a refused period's files. A refusal can come before the first row or
 * stop at any, so the files are read again for this, but only once while they stay the same.
 */
public final class RefusedFiles {
  /** The lock is held meanwhile, and larger periods may be meant for a cluster. */
  private static final long MOST_BYTES = 4L << 30;

  private RefusedFiles() {}

  /**
   * Returns the hours that loading these files would change, or null if they are too large to tell.
   *
   * @param replacing whether the period's present rows are to go
   */
  public static @Nullable RefusedRows survey(
      PresentSettings present,
      ReadSpec readSpec,
      PeriodId period,
      List<LandingFile> files,
      boolean replacing) {
    if (files.stream().mapToLong(file -> file.listed().size()).sum() > MOST_BYTES) {
      return null;
    }
    SortedSet<EventHour> hours = new TreeSet<>();
    if (replacing) {
      present
          .ledger()
          .period(period)
          .current()
          .ifPresent(old -> hours.addAll(old.hours().keySet()));
    }
    List<?> prints = files.stream().map(file -> file.fingerprint("" + file.waitingFor())).toList();
    String inputs = Checksum.of(LandingFile.foreignSum(readSpec) + prints + hours);
    RefusedRows known = present.ledger().refusal(period).map(Entry.Refused::rows).orElse(null);
    if (known != null && known.inputs().equals(inputs)) {
      return known;
    }
    ReadSpec lenient = readSpec.withSettings(readSpec.read().ignoringExtraColumns());
    HourCollector rows = new HourCollector(present, lenient, false);
    List<LandingFile> ready = files.stream().filter(file -> file.waitingFor().isEmpty()).toList();
    boolean allRead = true;
    for (LandingFile file : ready) {
      allRead &= read(file, lenient, period, rows);
    }
    hours.addAll(rows.hours());
    boolean exact = allRead && !files.isEmpty() && ready.equals(files) && rows.sawEveryTime();
    // Without a digest, the next run tries again.
    return new RefusedRows(allRead ? inputs : "", List.copyOf(hours), exact);
  }

  /** Returns false if the file cannot be read for now. The refusal must be recorded even so. */
  private static boolean read(
      LandingFile file, ReadSpec readSpec, PeriodId period, HourCollector rows) {
    try {
      return file.inspect(readSpec.read(), all -> rows.read(all.file(), Optional.of(period)))
          .isPresent();
    } catch (Failure e) {
      LoggerFactory.getLogger(RefusedFiles.class).debug("Cannot read a refused file", e);
      return false;
    }
  }
}
