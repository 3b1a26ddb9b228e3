package restate.read.unique;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.report.Progress;
import restate.storage.HashBuckets;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class UniqueIT {
  private static final String YAML =
      "columns: {id: string, event_time: timestamp, note: string}\nunique: {key: [id], within: 2h}\n";

  private TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void laterPeriodsFollowAChangeEvenThroughACrash() {
    pipeline.configure(YAML);
    land(1, "b", "x:1", "y:2", "y:3", "\\N:4", "\\N:5");
    land(3, "a", "x:6", "z:7");
    land(4, "a", "x:8", "y:9");
    assertThat(pipeline.ok("load").each("periods", "duplicates")).containsExactly("1", "1", "1");
    assertThat(notes()).as("a duplicate still counts as earlier").isEqualTo("1 2 4 5 7 9");

    land(1, "a", "y:10", "z:11");
    Crash.at(pipeline, Progress.Step.INTENT, 2, "load");
    assertThat(pipeline.ok("status").texts("unfinished")).containsExactly(Event.period(3));
    pipeline.run("verify").exits(6);
    TestFiles.files(pipeline.path("state/keys"))
        .forEach(file -> TestFiles.write(file, TestFiles.read(file).replace('z', 'q')));

    assertThat(pipeline.ok("load").each("periods", "outcome")).containsExactly("restated");
    assertThat(notes()).isEqualTo("1 4 5 9 10 11");
    assertThat(pipeline.ok("status").json().get("duplicates").asInt()).isEqualTo(5);
    pipeline
        .run("rollback", "--process-time", Event.period(3))
        .exits(3)
        .says("replaced no earlier version");

    TestFiles.delete(pipeline.path("state/keys"));
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", Event.period(1), "--empty", "--diff")
                .each("diff", "added"))
        .containsExactly("2");
    pipeline.ok("rollback", "--process-time", Event.period(1));
    assertThat(notes()).isEqualTo("1 2 4 5 7 9");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void reportAndCheckCountTheDuplicatesWithOtherValues() {
    pipeline.configure(YAML.replace("note: string", "note: string, at: {type: int, from: $line}"));
    land(0, "a", "x:1", "x:1", "x:2", "y:3");
    land(1, "a", "y:3", "y:4", "x:1");

    assertThat(pipeline.ok("check", pipeline.path("landing").toString()).each("files", "differing"))
        .containsExactly("1", "1");
    assertThat(pipeline.run("load").exits(0).out())
        .contains("5 duplicates, 2 of them with other values");

    land(1, "b", "x:5");
    assertThat(pipeline.ok("load").each("periods", "differing")).containsExactly("2");
  }

  @Test
  void keyFileWithoutValuesStillServesOnceItsPeriodHasExpired() throws IOException {
    pipeline.configure(YAML + "retention: {archive: 1h}\nsource: {archive: move}");
    land(0, "a", "x:1");
    land(2, "a", "y:2");
    pipeline.ok("load");
    pipeline.ok("expire");
    Path keys = TestFiles.files(pipeline.path("state/keys/" + Event.period(0))).get(0);
    byte[] key = {'w'};
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(keys))) {
      for (int bucket = 0; bucket < HashBuckets.COUNT; bucket++) {
        ByteBuffer section = ByteBuffer.allocate(8);
        if (bucket == HashBuckets.bucketOf(HashBuckets.hash(key, 0, 1))) {
          section.putInt(1).put(key);
        }
        KeyFile.writeSection(section.flip(), out);
      }
    }
    land(1, "a", "w:3", "z:4");

    CommandResult loaded = pipeline.ok("load");

    assertThat(loaded.each("periods", "duplicates")).containsExactly("1");
    assertThat(loaded.each("periods", "differing")).containsExactly("0");
  }

  /** Files land in a random order, between reprocesses and rollbacks that come to nothing. */
  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  @Tag("slow")
  void tableAndItsFollowersAreTheSameInAnyOrder(RouteAndLayout way) {
    pipeline = TestPipeline.create();
    pipeline.configure(
        way.configuration().replace(TestPipeline.COLUMNS, YAML)
            + "delta: {location: lake}\nrollups: {all: {window: fixed 1h, measures: {n: count(*)}}}");
    Random random = new Random(way.name().hashCode());
    SortedMap<String, List<String>> files = new TreeMap<>();
    for (int file = 0; file < 6; file++) {
      int first = 10 * file;
      files.put(
          random.nextInt(4) + "-" + file,
          IntStream.range(first, first + 4)
              .mapToObj(note -> "k" + random.nextInt(9) + ":" + note)
              .toList());
    }
    List<String> order = new ArrayList<>(files.keySet());
    Collections.shuffle(order, random);

    for (List<String> together : Lists.partition(order, 2)) {
      together.forEach(
          name -> land(name.charAt(0) - '0', name, files.get(name).toArray(String[]::new)));
      pipeline.ok("load");
    }
    String first = Event.period(files.firstKey().charAt(0) - '0');
    pipeline.ok("reprocess", "--process-time", first, "--empty");
    pipeline.ok("rollback", "--process-time", first);

    Map<String, Integer> lastSeenIn = new HashMap<>();
    SortedSet<Integer> wanted = new TreeSet<>();
    files.forEach(
        (name, records) ->
            records.forEach(
                record -> {
                  Integer before = lastSeenIn.put(record.substring(0, 2), name.charAt(0) - '0');
                  if (before == null || name.charAt(0) - '0' - before > 2) {
                    wanted.add(Integer.parseInt(record.substring(3)));
                  }
                }));
    assertThat(notes()).isEqualTo(wanted.stream().map(String::valueOf).collect(joining(" ")));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void restoredLedgerIsTakenOverWithoutLosingOrDoublingARow() {
    pipeline.configure(YAML);
    land(1, "a", "x:1", "x:2");
    pipeline.ok("load");
    pipeline.backUpState();
    land(2, "a", "x:3", "y:4");
    pipeline.ok("load");
    pipeline.restoreState();
    land(3, "a", "y:5", "z:6");
    pipeline.run("load").exits(2);

    pipeline.ok("adopt", "--take-over");
    pipeline.ok("load");

    assertThat(notes()).isEqualTo("1 4 6");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void periodWhoseFilesHaveExpiredFailsOneRunAndHoldsUpNoOther() {
    pipeline.configure(YAML + "retention: {archive: 1h}");
    land(0, "a", "x:1");
    land(1, "a", "x:2", "z:3");
    land(4, "a", "y:5");
    pipeline.ok("load");
    pipeline.ok("expire");
    TestFiles.delete(pipeline.path("landing/" + Event.period(1) + "-a.txt"));

    pipeline
        .run("reprocess", "--process-time", Event.period(0), "--empty")
        .exits(3)
        .says("its files have expired");
    pipeline.ok("load");
    assertThat(pipeline.ok("status").texts("unfinished")).isEmpty();
  }

  @Test
  @Tag("slow")
  void keysThatAreLostAfterTheFilesHaveExpiredComeFromTheTable() {
    pipeline = TestPipeline.create();
    pipeline.configure(YAML + "route: direct\nretention: {archive: 1h}");
    land(0, "a", "x:1");
    land(2, "a", "y:2");
    pipeline.ok("load");
    pipeline.ok("expire");
    TestFiles.delete(pipeline.path("state/keys"));
    TestFiles.delete(pipeline.path("landing/" + Event.period(0) + "-a.txt"));
    land(1, "a", "x:3", "z:4");

    assertThat(pipeline.ok("load").texts("warnings")).isEmpty();

    assertThat(notes()).isEqualTo("1 2 4");
    TestFiles.delete(pipeline.path("state/keys"));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void tableWithoutItsDuplicatesIsAdoptedWithItsFiles() {
    pipeline.configure(YAML);
    land(0, "a", "x:1", "x:2");
    land(1, "a", "x:3", "y:4");
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("state"));

    assertThat(pipeline.ok("adopt").each("periods", "duplicates")).containsExactly("1", "1");

    assertThat(pipeline.ok("load").json().get("periods")).isEmpty();
    pipeline.ok("verify", "--deep");
  }

  /** Each record is a key and a note, with a colon between them. */
  private void land(int index, String name, String... records) {
    pipeline.land(
        Event.period(index) + "-" + name + ".txt",
        Stream.of(records)
            .map(record -> record.replace(":", "\t2017-01-11T23:00:00Z\t") + "\n")
            .collect(joining()));
  }

  private String notes() {
    return pipeline.query("SELECT note FROM $T").findValuesAsText("note").stream()
        .map(Integer::valueOf)
        .sorted()
        .map(String::valueOf)
        .collect(joining(" "));
  }
}
