package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.config.TableSettings;
import restate.extension.DerivedTable;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.ColumnType;
import restate.sql.ResultSink;
import restate.table.EventTable;

/** A rollup's result table, as other extensions see it. */
record RollupResultTable(
    RollupSettings rollup, RollupState state, long run, boolean isSettled, Ledger ledger)
    implements DerivedTable {
  private static final Column START =
      new Column("window_start", ColumnType.of(ColumnType.Kind.TIMESTAMP));
  private static final Column END = new Column("window_end", START.type());

  /** Returns empty until the rollup has been built. */
  static Optional<DerivedTable> of(RollupSettings rollup, TableSettings settings, Ledger ledger) {
    RollupState state = RollupLedger.stateOf(ledger, rollup.name()).orElse(null);
    if (state == null || state.level() == null) {
      return Optional.empty();
    }
    boolean settled = !RollupStatus.of(rollup, settings, ledger).behind();
    return Optional.of(new RollupResultTable(rollup, state, state.level().run(), settled, ledger));
  }

  @Override
  public String name() {
    return rollup.name();
  }

  /** Changes are known by the day on which a window ends. A session's start does not tell that. */
  @Override
  public List<Column> key() {
    return Stream.concat(
            rollup.window().session() ? Stream.of(END, START) : Stream.of(START, END),
            state.columns().stream().limit(rollup.by().size()))
        .toList();
  }

  @Override
  public List<Column> values() {
    return state.columns().stream().skip(rollup.by().size()).toList();
  }

  @Override
  public boolean canHold(String column) {
    return !HoldingColumn.of(state, column).isEmpty();
  }

  @Override
  public RangeSet<Instant> changedSince(long entry) {
    List<Spans> days = new ArrayList<>();
    Stream<RollupLedger.RollupEntry> entries =
        ledger.scans().readAfter(entry, RollupLedger.RollupEntry.class);
    for (RollupLedger.RollupEntry later :
        entries.filter(one -> one.name().equals(name())).toList()) {
      RollupState.Firing firing = later.mark().firing();
      if (later.purged()
          || later.mark().need() != RollupState.Need.CHANGES
          || (firing != null && firing.filled() == null)) {
        return ImmutableRangeSet.of(Range.all());
      }
      if (firing != null) {
        Stream.concat(firing.days().stream(), requireNonNull(firing.filled()).stream())
            .map(day -> LocalDate.parse(day).atStartOfDay(ZoneOffset.UTC).toInstant())
            .forEach(day -> days.add(Spans.of(day, day.plus(Duration.ofDays(1)))));
      }
    }
    Spans ends = Spans.union(days).atMost(ChangedTimes.MOST_SPANS);
    return ends.map(start -> start - lead(), end -> end - lead()).toTimes();
  }

  @Override
  public void read(EventTable events, RangeSet<Instant> times, ResultSink sink) {
    String days =
        times.encloses(Range.all())
            ? "true"
            : TimeSql.endDays(Spans.of(times).map(start -> start + lead(), end -> end + lead()));
    new ResultReader(new RollupTables(events, name()), rollup.window())
        .read(Stream.concat(key().stream(), values().stream()).toList(), days, sink);
  }

  /** Returns the seconds by which the key's first column is before the window's end. */
  private long lead() {
    return rollup.window().session() ? 0 : rollup.window().size();
  }
}
