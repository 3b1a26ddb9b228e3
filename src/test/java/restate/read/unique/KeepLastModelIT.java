package restate.read.unique;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * Loads, corrects, withdraws, rolls back and erases seeded change records, with crashes. After each
 * move the table must have the rows that comparing every record with every other gives.
 */
class KeepLastModelIT {
  private static final int SEEDS = Integer.getInteger("seeds", 1);
  private static final int PERIODS = 7;
  private static final int WINDOW = 2;
  private static final List<Progress.Step> CRASHES =
      List.of(
          Progress.Step.READ, Progress.Step.INTENT, Progress.Step.PUBLISH, Progress.Step.COMMIT);

  /** Each period's versions, newest first. A version is its files by name. */
  private final List<Deque<SortedMap<String, List<Change>>>> history =
      Stream.<Deque<SortedMap<String, List<Change>>>>generate(ArrayDeque::new)
          .limit(PERIODS)
          .toList();

  private final Set<String> erased = new HashSet<>();
  private final Random random = new Random();
  private TestPipeline pipeline = TestPipeline.inMemory();
  private boolean hasBy;
  private int notes;

  private record Placed(int period, Change change) {}

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void tableAndItsMirrorFollowTheModel(int seed) {
    TestPipeline mirror = TestPipeline.inMemory();
    start(seed, "");
    mirror.configure("mirror: {of: " + pipeline.path("state") + "}");

    for (int round = 0; round < 2; round++) {
      play(7);
      mirror.ok("load");
      assertThat(notes(mirror)).isEqualTo(wanted());
    }
    mirror.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void icebergAndItsDeltaCopyFollowTheModel() {
    pipeline = TestPipeline.onIceberg();
    start(100, "delta: {location: lake}");
    play(25);
  }

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  @Tag("slow")
  void hiveAndItsRollupFollowTheModel(RouteAndLayout way) {
    pipeline = TestPipeline.create();
    start(
        102,
        way.configuration()
                .lines()
                .filter(line -> line.matches("(route|layout):.*"))
                .findAny()
                .orElseThrow()
            + "\nrollups: {all: {window: fixed 1h, measures: {total: sum(note)}}}");
    play(5);
  }

  private void start(int seed, String more) {
    random.setSeed(seed * 7_919L);
    hasBy = seed % 4 != 1;
    pipeline.configure(
        (seed % 2 == 0 ? Change.COLUMNS_WITHOUT_METADATA : Change.COLUMNS)
            + "source: {archive: move}\n"
            + "unique: {key: [id], within: "
            + WINDOW
            + "h, keep: last"
            + (hasBy ? ", by: rev" : "")
            + ", delete-when: \"op = 'D'\"}\n"
            + more);
  }

  private void play(int moves) {
    load();
    for (int move = 0; move < moves; move++) {
      int period = random.nextInt(PERIODS);
      switch (history.get(period).isEmpty() ? -1 : random.nextInt(10)) {
        case 0 -> correct(period);
        case 1 -> withdraw(period);
        case 2, 3 -> rollBack(period);
        case 4 -> erase();
        case 5 -> skipBadFile(period);
        default -> load();
      }
      assertThat(notes(pipeline)).as("after move %d", move).isEqualTo(wanted());
      if (random.nextInt(6) == 0) {
        TestFiles.delete(pipeline.path("state/keys"));
      }
    }
    pipeline.ok("verify", "--deep");
    long duplicates = pipeline.ok("status").json().get("duplicates").asLong();
    assertThat(duplicates).isEqualTo(records().size() - wanted().size());
  }

  private void load() {
    landSome(-1);
    if (Crash.ifReached(pipeline, crashStep(), 1 + random.nextInt(3), "load")) {
      pipeline.ok("load");
    }
  }

  /** Lands files whose names sort anywhere in their periods. */
  private void landSome(int butNotIn) {
    for (int period = 0; period < PERIODS; period++) {
      if (period != butNotIn && random.nextInt(3) == 0) {
        SortedMap<String, List<Change>> files = nextVersion(period);
        do {
          String name = Event.period(period) + "-" + random.nextInt(10) + "-" + notes + ".json";
          List<Change> changes = changes();
          files.put(name, changes);
          pipeline.land(name, Change.jsonLines(changes));
        } while (random.nextInt(4) == 0);
      }
    }
  }

  private void correct(int period) {
    String name = Event.period(period) + "-" + notes + ".json";
    List<Change> changes = changes();
    SortedMap<String, List<Change>> files = nextVersion(period);
    files.clear();
    files.put(name, changes);
    String folder = "fix-" + notes;
    TestFiles.write(pipeline.path(folder + "/" + name), Change.jsonLines(changes));
    String from = pipeline.path(folder).toString();
    change(
        "reprocess", "--process-time", Event.period(period), "--from", from, "--missing", "drop");
  }

  private void withdraw(int period) {
    if (!history.get(period).getFirst().isEmpty()) {
      nextVersion(period).clear();
      change("reprocess", "--process-time", Event.period(period), "--empty");
    }
  }

  private void rollBack(int period) {
    if (history.get(period).size() > 1) {
      history.get(period).pop();
      pipeline.ok("rollback", "--process-time", Event.period(period));
    }
  }

  private void erase() {
    String owner = new Change(null, null, false, random.nextInt(100)).owner();
    erased.add(owner);
    change("erase", "--column", "owner", "--value", owner, "--reason", "asked");
  }

  /** The refused file's records must not supersede any, although they can be read. */
  private void skipBadFile(int period) {
    String name = Event.period(period) + "-bad-" + notes + ".json";
    pipeline.land(name, Change.jsonLines(changes()) + "{\"note\": \"no number\"}\n");
    landSome(period);
    pipeline.run("load").exits(3);
    assertThat(notes(pipeline)).isEqualTo(wanted());
    pipeline.ok("skip", name, "--reason", "bad");
    pipeline.ok("load");
  }

  /** Crashes only once the command's own intent is recorded, so that a load can finish it. */
  private void change(String... command) {
    if (Crash.ifReached(pipeline, Progress.Step.COMMIT, 1 + random.nextInt(3), command)) {
      pipeline.ok("load");
    }
  }

  private Progress.Step crashStep() {
    return CRASHES.get(random.nextInt(CRASHES.size()));
  }

  private SortedMap<String, List<Change>> nextVersion(int period) {
    Deque<SortedMap<String, List<Change>>> versions = history.get(period);
    versions.push(versions.isEmpty() ? new TreeMap<>() : new TreeMap<>(versions.getFirst()));
    return versions.getFirst();
  }

  private List<Change> changes() {
    return Stream.generate(
            () ->
                new Change(
                    random.nextInt(15) == 0 ? null : "k" + random.nextInt(12),
                    random.nextInt(5) == 0 ? null : random.nextInt(4) - 1,
                    random.nextInt(5) == 0,
                    notes++))
        .limit(1 + random.nextInt(4))
        .toList();
  }

  /** Returns the records that count, by period, file name and line. */
  private List<Placed> records() {
    List<Placed> all = new ArrayList<>();
    for (int index = 0; index < PERIODS; index++) {
      int period = index;
      history.get(period).stream()
          .limit(1)
          .flatMap(files -> files.values().stream().flatMap(List::stream))
          .filter(change -> !erased.contains(change.owner()))
          .forEach(change -> all.add(new Placed(period, change)));
    }
    return all;
  }

  private List<Integer> wanted() {
    List<Placed> all = records();
    return IntStream.range(0, all.size())
        .filter(at -> !all.get(at).change().isDelete())
        .filter(
            at ->
                IntStream.range(0, all.size())
                    .noneMatch(other -> supersedes(all.get(other), all.get(at), other > at)))
        .mapToObj(at -> all.get(at).change().note())
        .sorted()
        .toList();
  }

  private boolean supersedes(Placed other, Placed one, boolean isLater) {
    String id = one.change().id();
    if (id == null
        || !id.equals(other.change().id())
        || Math.abs(other.period() - one.period()) > WINDOW) {
      return false;
    }
    Integer rev = hasBy ? other.change().rev() : null;
    int order =
        Comparator.<Integer>nullsFirst(Comparator.naturalOrder())
            .compare(rev, hasBy ? one.change().rev() : null);
    return order > 0 || (isLater && (order == 0 || (other.change().isDelete() && rev == null)));
  }

  private static List<Integer> notes(TestPipeline site) {
    return !site.tableExists()
        ? List.of()
        : site.query("SELECT note FROM $T").findValuesAsText("note").stream()
            .map(Integer::valueOf)
            .sorted()
            .toList();
  }
}
