package restate.command.adopt;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.config.SourceSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.table.EventTable;
import restate.table.TableScan;

/**
 * Makes versions that have Hive's counts and no files. Their rows are archived only if replaced.
 */
record CountedVersions(Ledger ledger, EventTable table, SourceSettings source) {
  /** Returns a version for each period, with the newest event that the given table has for it. */
  List<Version> of(Map<PeriodId, SortedMap<EventHour, Long>> hours, TableScan rows) {
    if (hours.isEmpty()) {
      return List.of();
    }
    Map<String, List<Instant>> newest =
        rows.newestEvents(hours.keySet().stream().map(PeriodId::digits).toList());
    List<Version> versions = new ArrayList<>();
    hours.forEach(
        (period, counts) ->
            versions.add(version(period, counts, newest.getOrDefault(period.digits(), List.of()))));
    return versions;
  }

  /** Returns the period's counts from the retention cut-off on, or refuses its partition keys. */
  SortedMap<EventHour, Long> hours(PeriodId period, Map<PeriodHour, Long> counts) {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    for (Map.Entry<PeriodHour, Long> count : counts.entrySet()) {
      PeriodHour partition = count.getKey();
      if (partition.period().equals(period.digits())) {
        hours.put(partition.hour().orElseThrow(() -> noHour(partition)), count.getValue());
      }
    }
    hours.keySet().removeIf(hour -> !ledger.cutoffs().keeps(hour));
    return hours;
  }

  Version version(PeriodId period, SortedMap<EventHour, Long> hours, List<Instant> newestTimes) {
    Instant end = source.period().end(period, source.nameZone());
    return new Version(
        period,
        ledger.period(period).versions().size() + 1,
        Version.Kind.ADOPT,
        null,
        List.of(table.readSpec()),
        List.of(),
        hours,
        0,
        null,
        newestTimes.stream()
            .filter(time -> !time.isAfter(end))
            .max(Comparator.naturalOrder())
            .orElse(null),
        0,
        null,
        null);
  }

  private static Refusal noHour(PeriodHour partition) {
    return new Refusal(
        "The keys of partition "
            + Wording.quoted(partition.toString())
            + " are no zero-padded event hour.\nReload the period from its files: restate reprocess --process-time "
            + partition.period());
  }
}
