package restate.testing;

import com.google.common.base.Splitter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.app.InstalledExtensions;
import restate.config.ReplaceMode;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.FieldMapping;
import restate.model.PeriodId;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.storage.Checksum;
import restate.storage.Location;

/** Writes ledgers as loads would, without the rows. */
public final class TestLedgers {
  private static final ReadSpec READ_SPEC =
      new ReadSpec(
          Stream.of(
                  "device_id string",
                  "event_type string",
                  "event_time timestamp",
                  "play_time_ms bigint",
                  "buffer_time_ms bigint")
              .map(column -> Splitter.on(' ').splitToList(column))
              .map(words -> new Column(words.get(0), ColumnType.parse(words.get(1))))
              .toList(),
          List.of(),
          "event_time",
          ZoneOffset.UTC,
          ReadSettings.DETECTED,
          FieldMapping.NONE,
          Shaping.NONE);

  private TestLedgers() {}

  public static Ledger open(Location state) {
    return Ledger.open(state, InstalledExtensions.ALL.ledgers());
  }

  public static Ledger openWhole(Location state) {
    return Ledger.openWhole(state, InstalledExtensions.ALL.ledgers());
  }

  /** A version of the period that many hours after 2017011200, with these rows at lags 1, 2, ... */
  public static PeriodChange change(
      int index, int number, FileFingerprint file, long... rowsByLag) {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    for (int lag = 1; lag <= rowsByLag.length; lag++) {
      if (rowsByLag[lag - 1] > 0) {
        hours.put(new EventHour(Event.period(index - lag)), rowsByLag[lag - 1]);
      }
    }
    return change(new PeriodId(Event.period(index)), number, file, hours);
  }

  /** Its newest event is a second before the period starts. */
  public static PeriodChange change(
      PeriodId period, int number, FileFingerprint file, SortedMap<EventHour, Long> hours) {
    long rows = hours.values().stream().mapToLong(Long::longValue).sum();
    return change(period, number, Map.of(file, rows), hours);
  }

  /** A version of these files, each with its records. */
  public static PeriodChange change(
      PeriodId period,
      int number,
      Map<FileFingerprint, Long> files,
      SortedMap<EventHour, Long> hours) {
    List<Version.SourceFile> sources = new ArrayList<>();
    files.forEach(
        (file, records) ->
            sources.add(
                new Version.SourceFile(
                    file.name(), file.sha256(), file.size(), true, 0, records, null, 0, null)));
    Version version =
        new Version(
            period,
            number,
            number == 1 ? Version.Kind.LOAD : Version.Kind.REPROCESS,
            null,
            List.of(READ_SPEC),
            sources,
            hours,
            0,
            null,
            hours.isEmpty() ? null : period.start().toInstant(ZoneOffset.UTC).minusSeconds(1),
            0,
            null,
            null);
    return new PeriodChange(version, ReplaceMode.OVERWRITE, List.copyOf(files.keySet()), List.of());
  }

  /** A file that is in no folder. */
  public static FileFingerprint file(int index, int version) {
    return new FileFingerprint(
        Event.period(index) + "-1.txt",
        Checksum.of(index + " " + version),
        1,
        version,
        index + 1L,
        null);
  }

  public static Entry.Intent intent(long run, List<PeriodChange> changes) {
    return new Entry.Intent(
        new RunStamp(run, "load", Instant.EPOCH, "etl@host", null), "a" + run, changes);
  }

  public static void commit(Ledger ledger, List<PeriodChange> changes) {
    Entry.Intent intent = intent(ledger.lastRun() + 1, changes);
    ledger.append(intent);
    ledger.append(new Entry.Commit(intent.attempt(), Instant.EPOCH, null));
  }
}
