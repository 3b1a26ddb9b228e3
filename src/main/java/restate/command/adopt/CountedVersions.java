package restate.command.adopt;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.config.TableSettings;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.table.EventTable;
import restate.table.TableScan;

/**
 * Makes versions that have Hive's counts and no files. Their rows are archived only if replaced.
 */
record CountedVersions(Ledger ledger, EventTable table, TableSettings settings) {
  /** Returns a version for each period, with the newest event that the given table has for it. */
  List<Version> of(Map<PeriodId, SortedMap<EventHour, Long>> hours, TableScan rows) {
    if (hours.isEmpty()) {
      return List.of();
    }
    Map<String, List<Instant>> newest =
        rows.newestEvents(hours.keySet().stream().map(PeriodId::digits).toList());
    return hours.entrySet().stream()
        .map(
            one ->
                version(
                    one.getKey(),
                    one.getValue(),
                    newest.getOrDefault(one.getKey().digits(), List.of())))
        .toList();
  }

  /** Returns the period's counts from the retention cut-off on, or refuses its partition keys. */
  SortedMap<EventHour, Long> hours(PeriodId period, Map<Partition, Long> counts) {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    Maps.filterKeys(counts, partition -> partition.period().equals(period.digits()))
        .forEach(
            (partition, rows) ->
                hours.put(
                    partition
                        .hour()
                        .orElseThrow(
                            () ->
                                new Refusal(
                                    "The keys of partition "
                                        + Wording.quoted(partition.toString())
                                        + " are no zero-padded event hour.\nReload the period from its"
                                        + " files: restate reprocess --process-time "
                                        + period)),
                    rows));
    hours.keySet().removeIf(hour -> !ledger.cutoffs().keeps(hour));
    return hours;
  }

  private Version version(
      PeriodId period, SortedMap<EventHour, Long> hours, List<Instant> newestTimes) {
    Instant end = settings.source().period().end(period, settings.source().nameZone());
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
}
