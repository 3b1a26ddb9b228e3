package restate.extension.completeness;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.TableName;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.memory.MemoryCatalog;

/** A site whose ledger is written directly. Its table cannot be reached. */
public final class SimulatedFeed {
  @SuppressWarnings("MutablePublicArray") // It is passed as variable arguments.
  public static final long[] STEADY = {600, 250, 100, 50};

  public final TestPipeline pipeline;
  public final Ledger ledger;

  SimulatedFeed(Path folder) {
    this(folder, Grain.HOUR, "1h", "");
  }

  public SimulatedFeed(Path folder, Grain grain, String period, String yaml) {
    pipeline = TestPipeline.inMemory(folder, MemoryCatalog.unreachable());
    pipeline.configure(
        TestPipeline.COLUMNS
            + (yaml.contains("source:") ? "" : "source: {period: " + period + "}\n")
            + yaml);
    ledger = TestLedgers.open(TestLocations.of(pipeline.path("state")));
    ledger.append(
        new Entry.Bound(
            TableName.parse(pipeline.table()),
            pipeline.memory().server().orElseThrow(),
            grain,
            PeriodLength.parse(period),
            LayoutName.PARTITIONED,
            PartitionSpec.of(grain),
            false));
  }

  /** Periods from one index to before another, each with these rows at lags 1, 2, ... */
  @CanIgnoreReturnValue
  public SimulatedFeed load(int from, int to, long... rowsByLag) {
    Lists.partition(
            IntStream.range(from, to).mapToObj(index -> change(index, rowsByLag)).toList(), 48)
        .forEach(batch -> TestLedgers.commit(ledger, batch));
    ledger.writeCheckpointIfDue();
    return this;
  }

  /** Loads equal senders, each of which sends that many periods from the first on. */
  @CanIgnoreReturnValue
  public SimulatedFeed loadSenders(Map<String, Integer> periodsSent) {
    SenderFeed files = new SenderFeed();
    periodsSent.forEach(
        (sender, count) -> {
          for (int index = 0; index < count; index++) {
            String period = Event.period(index);
            EventHour hour = new EventHour(Event.period(index - 1));
            files.add(new PeriodId(period), period + "-" + sender + ".txt", hour, 500);
          }
        });
    files.load(ledger);
    return this;
  }

  public PeriodChange change(int index, long... rowsByLag) {
    int number = ledger.period(new PeriodId(Event.period(index))).versions().size() + 1;
    return TestLedgers.change(index, number, TestLedgers.file(index, number), rowsByLag);
  }

  /** Rows by period and event hour. */
  @CanIgnoreReturnValue
  SimulatedFeed load(Map<String, SortedMap<EventHour, Long>> periods) {
    List<PeriodChange> changes = new ArrayList<>();
    periods.forEach(
        (name, hours) ->
            changes.add(
                TestLedgers.change(
                    new PeriodId(name), 1, TestLedgers.file(changes.size(), 1), hours)));
    TestLedgers.commit(ledger, changes);
    return this;
  }

  JsonNode hour(String name) {
    return pipeline
        .ok("completeness")
        .json()
        .get("hours")
        .valueStream()
        .filter(hour -> hour.get("event_hour").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  JsonNode hour(int index) {
    return hour(Event.period(index));
  }

  Map<Integer, Double> curve() {
    return pipeline
        .ok("completeness")
        .json()
        .get("curve")
        .valueStream()
        .collect(toMap(point -> point.get("lag").asInt(), point -> point.get("share").asDouble()));
  }

  /** The reasons for which the hour does not pass. */
  List<String> blocks(int index, String... flags) {
    CommandResult outcome =
        pipeline.json(
            Stream.concat(Stream.of("wait", "--event-time", Event.period(index)), Stream.of(flags))
                .toArray(String[]::new));
    List<String> reasons = outcome.each("blocked_by", "reason");
    outcome.exits(reasons.isEmpty() ? 0 : 6);
    return reasons;
  }

  /** Runs a load, and returns the hours in the range that have no marker in {@code ready}. */
  List<Integer> unmarked(int from, int to) {
    pipeline.ok("load");
    return withoutMarker(pipeline, from, to);
  }

  static List<Integer> withoutMarker(TestPipeline pipeline, int from, int to) {
    return IntStream.range(from, to)
        .filter(hour -> !Files.exists(pipeline.path("ready/" + Event.period(hour) + "/_SUCCESS")))
        .boxed()
        .toList();
  }

  static void add(
      Map<String, SortedMap<EventHour, Long>> periods, String period, String hour, long rows) {
    periods
        .computeIfAbsent(period, key -> new TreeMap<>())
        .merge(new EventHour(hour), rows, Long::sum);
  }

  /** Loads a feed from the rows that each hour, counted from 2017011200, gets at each lag. */
  @CanIgnoreReturnValue
  SimulatedFeed loadTriangle(int steps, int lags, IntBinaryOperator rows) {
    return loadTriangle(0, steps, lags, rows);
  }

  /** Loads the periods of such a feed from one step on. */
  @CanIgnoreReturnValue
  SimulatedFeed loadTriangle(int from, int steps, int lags, IntBinaryOperator rows) {
    Grain grain = ledger.grain();
    IntFunction<String> name = step -> grain.hourAt(grain.index(Event.start(0)) + step).digits();
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int step = 0; step < steps; step++) {
      periods.putIfAbsent(name.apply(step), new TreeMap<>());
      for (int lag = 0; lag < lags && step + lag < steps; lag++) {
        int count = rows.applyAsInt(step, lag);
        if (count > 0) {
          add(periods, name.apply(step + lag), name.apply(step), count);
        }
      }
    }
    return load(new TreeMap<>(periods).tailMap(name.apply(from)));
  }

  JsonNode backtest(String... flags) {
    return pipeline
        .ok(
            Stream.concat(Stream.of("completeness", "--backtest"), Stream.of(flags))
                .toArray(String[]::new))
        .json()
        .get("backtest");
  }
}
