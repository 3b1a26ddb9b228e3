package restate.ledger;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import restate.model.EventHour;
import restate.model.PeriodId;

/**
 * The ledger's periods. For a period that a checkpoint covers, the index has only a summary and the
 * entry numbers, and reads those entries when the period is first asked for.
 */
final class PeriodIndex {
  private final SortedTable stored;
  private final RecentPeriods recent;
  private final LongFunction<Entry> entries;
  private final Supplier<RetentionCutoffs> cutoffs;
  private final SettingsHistory settings;
  private final NavigableMap<PeriodId, PeriodHistory> known = new TreeMap<>();
  private final SortedSet<PeriodId> unfinished;

  PeriodIndex(
      Checkpoint checkpoint,
      LongFunction<Entry> entries,
      Supplier<RetentionCutoffs> cutoffs,
      SettingsHistory settings) {
    this.settings = settings;
    this.cutoffs = cutoffs;
    this.stored = checkpoint.periods();
    this.recent = checkpoint.recent();
    this.unfinished = new TreeSet<>(checkpoint.head().unfinished());
    this.entries = entries;
  }

  Optional<PeriodHistory> find(PeriodId period) {
    return Optional.ofNullable(known.get(period))
        .or(() -> stored.get(period.digits()).map(value -> load(period, value)));
  }

  /** Returns a period's summary without reading its entries. */
  Optional<PeriodSummary> findSummary(PeriodId period) {
    if (known.containsKey(period)) {
      return summary(period);
    }
    return stored
        .get(period.digits())
        .map(value -> PeriodSummary.read(period, value))
        .filter(found -> found.version() > 0);
  }

  void forEachArrival(PeriodId period, ObjLongConsumer<Instant> hours) {
    if (known.containsKey(period) || !recent.forEachArrival(period, hours)) {
      Version current = find(period).flatMap(PeriodHistory::current).orElseThrow();
      current.arrivals().forEach((hour, rows) -> hours.accept(hour.start(), rows));
    }
  }

  void forEachFile(PeriodId period, ObjLongConsumer<String> files) {
    if (known.containsKey(period) || !recent.forEachFile(period, files)) {
      find(period).orElseThrow().forEachFile(files);
    }
  }

  NavigableSet<PeriodId> all() {
    NavigableSet<PeriodId> all = new TreeSet<>(known.keySet());
    stored.keys().map(PeriodId::new).forEach(all::add);
    return all;
  }

  /** Returns a summary of each period that has a version, oldest first. */
  List<PeriodSummary> summaries() {
    List<PeriodSummary> summaries = new ArrayList<>(stored.size() + known.size());
    for (int i = 0; i < stored.size(); i++) {
      PeriodSummary summary = PeriodSummary.read(new PeriodId(stored.key(i)), stored.value(i));
      if (summary.version() > 0 && !known.containsKey(summary.processTime())) {
        summaries.add(summary);
      }
    }
    known.keySet().forEach(period -> summary(period).ifPresent(summaries::add));
    summaries.sort(Comparator.comparing(PeriodSummary::processTime));
    return summaries;
  }

  /**
   * Reads the periods whose stored summaries are out of date because the retention cut-off has
   * moved, and returns how many there are.
   */
  int reopenBelowCutoff() {
    int outdated = 0;
    for (PeriodSummary period : summaries()) {
      EventHour oldest = period.oldestEventHour();
      if (oldest != null && !cutoffs.get().keeps(oldest)) {
        history(period.processTime());
        outdated++;
      }
    }
    return outdated;
  }

  List<PeriodId> unfinished() {
    return List.copyOf(unfinished);
  }

  void begin(PeriodChange change, RunStamp run, long entry) {
    history(change.period()).begin(change, run, entry);
    unfinished.add(change.period());
  }

  void commit(PeriodChange change, RunStamp run, long entry) {
    history(change.period()).commit(change, run, entry);
    unfinished.remove(change.period());
  }

  void write(DataOutputStream out) throws IOException {
    Map<String, byte[]> changes = new HashMap<>();
    known.forEach(
        (period, history) -> {
          ByteBuffer value =
              ByteBuffer.allocate(PeriodSummary.BYTES + history.entries().size() * Long.BYTES);
          summary(period).ifPresent(summary -> summary.write(value));
          value.position(PeriodSummary.BYTES);
          history.entries().forEach(value::putLong);
          changes.put(period.digits(), value.array());
        });
    stored.write(changes, out);
    recent.write(known, out);
  }

  private Optional<PeriodSummary> summary(PeriodId period) {
    List<PeriodHistory.Committed> versions = requireNonNull(known.get(period)).versions();
    return Lists.reverse(versions).stream()
        .findFirst()
        .map(last -> PeriodSummary.of(last, cutoffs.get(), settings));
  }

  private PeriodHistory history(PeriodId period) {
    PeriodHistory history = find(period).orElseGet(PeriodHistory::new);
    known.put(period, history);
    return history;
  }

  private PeriodHistory load(PeriodId period, ByteBuffer value) {
    PeriodHistory history = new PeriodHistory();
    Map<String, Entry.Intent> intents = new HashMap<>();
    for (value.position(PeriodSummary.BYTES); value.hasRemaining(); ) {
      long number = value.getLong();
      Entry entry = entries.apply(number);
      if (entry instanceof Entry.Intent intent) {
        intents.put(intent.attempt(), intent);
        history.begin(changeTo(period, intent.changes()), intent.run(), number);
      } else if (entry instanceof Entry.Adoption adoption) {
        history.commit(changeTo(period, adoption.changes()), adoption.run(), number);
      } else {
        Entry.Intent intent = requireNonNull(intents.get(((Entry.Commit) entry).attempt()));
        history.commit(changeTo(period, intent.changes()), intent.run(), number);
      }
    }
    known.put(period, history);
    return history;
  }

  private static PeriodChange changeTo(PeriodId period, List<PeriodChange> changes) {
    return changes.stream().filter(one -> one.period().equals(period)).findFirst().orElseThrow();
  }
}
