package restate.simulation;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import restate.config.KeyGroup;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.extension.DerivedTable;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.HiveTime;
import restate.sql.ResultSink;
import restate.table.EventTable;

/**
 * Stands in for a rollup, whose SQL the in-memory Hive cannot run. It has a window for each period
 * and a row for each file, so rows come, change and vanish as a real rollup's do.
 */
final class FileListRollup implements DerivedTable.Provider {
  private static final ColumnType TIME = ColumnType.of(ColumnType.Kind.TIMESTAMP);

  @Override
  public String name() {
    return "files";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        new KeyGroup(name()), Void.class, (root, table) -> Optional.empty());
  }

  @Override
  public List<DerivedTable> derivedTables(TableSettings table, Ledger ledger) {
    return ledger.summaries().isEmpty() ? List.of() : List.of(new Table(ledger));
  }

  private record Table(Ledger ledger) implements DerivedTable {
    @Override
    public String name() {
      return "files";
    }

    @Override
    public List<Column> key() {
      return List.of(
          new Column("window_start", TIME),
          new Column("window_end", TIME),
          new Column("file", ColumnType.STRING));
    }

    @Override
    public List<Column> values() {
      return List.of(new Column("checksum", ColumnType.STRING));
    }

    @Override
    public long run() {
      return ledger.summaries().stream().mapToLong(PeriodSummary::run).max().orElseThrow();
    }

    @Override
    public boolean isSettled() {
      return ledger.matchesTable();
    }

    @Override
    public RangeSet<Instant> changedSince(long entry) {
      return ImmutableRangeSet.unionOf(
          ledger
              .scans()
              .readAfter(entry, Entry.Intent.class)
              .flatMap(intent -> intent.changes().stream())
              .map(change -> change.period().start(ZoneOffset.UTC))
              .map(start -> Range.closedOpen(start, start.plusSeconds(3_600)))
              .toList());
    }

    @Override
    public void read(EventTable events, RangeSet<Instant> times, ResultSink sink) {
      for (PeriodSummary period : ledger.summaries()) {
        Instant start = period.processTime().start(ZoneOffset.UTC);
        if (times.contains(start)) {
          ledger
              .period(period.processTime())
              .current()
              .orElseThrow()
              .files()
              .forEach(
                  file ->
                      sink.row(
                          List.of(
                              HiveTime.spell(start),
                              HiveTime.spell(start.plusSeconds(3_600)),
                              file.name(),
                              file.sha256())));
        }
      }
    }
  }
}
