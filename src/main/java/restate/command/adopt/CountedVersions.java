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
import restate.input.values.IsoTimes;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.table.HiveTable;
import restate.table.TableSql;

/**
 * Makes versions that have Hive's counts and no files. Their rows are archived only if replaced.
 */
record CountedVersions(Ledger ledger, HiveTable table, TableSettings settings) {
  /** Returns a version for each period, with the newest event that the given table has for it. */
  List<Version> of(Map<ProcessTime, SortedMap<EventHour, Long>> hours, TableSql rows) {
    if (hours.isEmpty()) {
      return List.of();
    }
    Map<String, List<String>> newest =
        table
            .queries()
            .newestEvents(rows, hours.keySet().stream().map(ProcessTime::digits).toList());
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
  SortedMap<EventHour, Long> hours(ProcessTime period, Map<Partition, Long> counts) {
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
      ProcessTime period, SortedMap<EventHour, Long> hours, List<String> newestTimes) {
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
            .flatMap(text -> IsoTimes.fromHive(text).stream())
            .filter(time -> !time.isAfter(end))
            .max(Comparator.naturalOrder())
            .orElse(null),
        0,
        null,
        null);
  }
}
