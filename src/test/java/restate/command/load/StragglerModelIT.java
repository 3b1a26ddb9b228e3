package restate.command.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.ledger.Ledger;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.storage.Json;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.memory.MemoryCatalog;

/**
 * Gives the same seeded feed to a table that appends and to one that reads every period whole.
 * Their reports, versions, rejects and rows must be the same after each command.
 */
class StragglerModelIT {
  private static final int SEEDS = Integer.getInteger("seeds", 3);
  private static final int MOVES = 14;
  private static final int PERIODS = 2;
  private static final List<String> UNIQUE =
      List.of(
          "",
          "unique: {key: [id], within: 1h}",
          "unique: {key: [id, kind], within: 0s}",
          "",
          "unique: {key: [id], keep: last, by: amount, delete-when: amount = 3}");

  private final TestPipeline appending = TestPipeline.inMemory();
  private final TestPipeline rewriting = TestPipeline.inMemory(MemoryCatalog.rewritingOnly());
  private final List<String> landed = new ArrayList<>();
  private final Random random = new Random();
  private String unique = "";
  private String amountType = "int";
  private String kindType = "string";
  private String addedColumn = "";

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void appendingGivesWhatReadingEverythingGives(int seed) {
    random.setSeed(seed);
    unique = UNIQUE.get(seed % UNIQUE.size());
    both(site -> site.named("events").with(MaskKey.VARIABLE, "a key").at("2017-01-13T00:00:00Z"));
    for (int move = 0; move < MOVES; move++) {
      if (move > 1) {
        disturb();
      }
      both(site -> site.configure(configuration()));
      List<String> names = new ArrayList<>();
      do {
        names.add(land());
      } while (random.nextInt(3) == 0);
      if (compare("load") != 0) {
        both(site -> names.forEach(name -> TestFiles.delete(site.path("landing/" + name))));
      }
    }

    assertThat(appending.data().appends()).isPositive();
    assertThat(rewriting.data().appends()).isZero();
    compare("reprocess", "--stale");
    assertThat(compare("verify", "--deep")).isZero();
  }

  private String configuration() {
    return String.join(
        "\n",
        "columns: {event_time: timestamp, id: string, kind: " + kindType + ",",
        "  amount: " + amountType + ", place: 'struct<x:int,y:int>'" + addedColumn + "}",
        "source: {max-rejects: 20%, max-event-hours: 5, drop: [{field: amount, equals: 7}]}",
        "retention: {table: 3h}",
        unique);
  }

  private void disturb() {
    switch (random.nextInt(20)) {
      case 0 -> amountType = "bigint";
      case 1 -> kindType = "{type: string, mask: hmac}";
      case 2 -> addedColumn = ", added: string";
      case 3 -> unique = UNIQUE.get(random.nextInt(UNIQUE.size()));
      case 4 -> TestFiles.delete(appending.path("state/samples"));
      case 5 -> TestFiles.delete(appending.path("state/keys"));
      case 6 -> compare("expire");
      case 7 -> compare("rollback", "--process-time", Event.period(random.nextInt(PERIODS)));
      case 8 ->
          compare(
              "erase",
              "--column",
              "id",
              "--value",
              "id-number-" + random.nextInt(60),
              "--reason",
              "asked");
      default -> {}
    }
  }

  /** Lands a file whose name may sort anywhere in its period. Some have earlier rows again. */
  private String land() {
    int period = random.nextInt(PERIODS);
    String name = Event.period(period) + "-" + random.nextInt(10) + "-" + landed.size() + ".json";
    String text =
        !landed.isEmpty() && random.nextInt(12) == 0
            ? landed.get(random.nextInt(landed.size())).replace(",", ", ")
            : Stream.generate(() -> record(period))
                .limit(1 + random.nextInt(12))
                .collect(joining());
    landed.add(text);
    both(site -> site.land(name, text));
    return name;
  }

  private String record(int period) {
    int lag = random.nextInt(25) == 0 ? random.nextInt(9) : random.nextInt(3);
    Map<String, Object> fields = new TreeMap<>();
    fields.put(
        "event_time",
        Event.start(period + 1 - lag).plusMillis(random.nextInt(3_600_000)).toString());
    fields.put("id", random.nextInt(15) == 0 ? "" : "id-number-" + random.nextInt(150));
    fields.put("kind", random.nextBoolean() ? "play" : "stop");
    switch (random.nextInt(20)) {
      case 0 -> fields.put("amount", "no number");
      case 1 -> fields.put("amount", Long.MAX_VALUE);
      case 2, 3 -> fields.put("place", Map.of("x", 1));
      default -> fields.put("amount", random.nextInt(10));
    }
    return Json.text(fields) + "\n";
  }

  @CanIgnoreReturnValue
  private int compare(String... command) {
    CommandResult found = appending.json(command);
    CommandResult wanted = rewriting.json(command);
    found.exits(wanted.status());
    for (String field : List.of("periods", "changed_event_hours", "warnings")) {
      assertThat(found.json().path(field)).isEqualTo(wanted.json().path(field));
    }
    assertThat(contents(appending)).containsExactlyElementsOf(contents(rewriting));
    return found.status();
  }

  private static List<String> contents(TestPipeline site) {
    List<String> contents = new ArrayList<>();
    Ledger ledger = TestLedgers.open(TestLocations.of(site.path("state")));
    for (PeriodId period : ledger.periods(Optional.empty())) {
      ledger.period(period).current().map(Json::text).ifPresent(contents::add);
    }
    site.memory()
        .tables()
        .forEach(
            (name, table) ->
                table
                    .partitions()
                    .forEach(
                        (key, rows) -> rows.forEach(row -> contents.add(name + " " + key + row))));
    Collections.sort(contents);
    return contents;
  }

  private void both(Consumer<TestPipeline> action) {
    List.of(appending, rewriting).forEach(action);
  }
}
