package restate.extension.completeness;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.storage.Checksum;
import restate.testing.TestLedgers;

/** Collects files with their rows by event hour, and writes them into a ledger. */
final class SenderFeed {
  private final SortedMap<PeriodId, Map<String, Map<EventHour, Long>>> periods = new TreeMap<>();
  private final SortedMap<PeriodId, Map<String, Map<EventHour, Long>>> changed = new TreeMap<>();

  void add(PeriodId period, String path, EventHour hour, long rows) {
    Map<String, Map<EventHour, Long>> files =
        periods.computeIfAbsent(period, any -> new TreeMap<>());
    Map<EventHour, Long> hours = files.computeIfAbsent(path, any -> new TreeMap<>());
    if (rows > 0) {
      hours.merge(hour, rows, Long::sum);
    }
    changed.put(period, files);
  }

  /** Commits a version of each period that has new files, and returns those periods. */
  @CanIgnoreReturnValue
  List<PeriodId> load(Ledger ledger) {
    List<PeriodChange> changes = new ArrayList<>();
    changed.forEach((period, files) -> changes.add(change(ledger, period, files)));
    Lists.partition(changes, 48).forEach(batch -> TestLedgers.commit(ledger, batch));
    changed.clear();
    return Lists.transform(changes, PeriodChange::period);
  }

  private static PeriodChange change(
      Ledger ledger, PeriodId period, Map<String, Map<EventHour, Long>> files) {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    Map<FileFingerprint, Long> records = new LinkedHashMap<>();
    files.forEach(
        (path, own) -> {
          own.forEach((hour, rows) -> hours.merge(hour, rows, Long::sum));
          records.put(
              new FileFingerprint(path, Checksum.of(path), 1, 1),
              own.values().stream().mapToLong(Long::longValue).sum());
        });
    return TestLedgers.change(period, ledger.period(period).versions().size() + 1, records, hours);
  }
}
