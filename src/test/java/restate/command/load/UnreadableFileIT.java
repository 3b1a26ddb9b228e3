package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class UnreadableFileIT {
  /** Root may read anything, unless it gives that up. */
  private static final String UNPRIVILEGED =
      "[ $(id -u) != 0 ] || exec setpriv --bounding-set=-dac_override,-dac_read_search sh \"$@\"";

  private final TestPipeline pipeline =
      TestPipeline.create().configure(TestPipeline.COLUMNS + "route: direct");
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @Test
  void unreadableFileOrFolderIsNamedAndHoldsUpNothingElse() throws IOException {
    table.put(0, pipeline.land(0, Event.of(0, 2, 1)));
    Path file = pipeline.land("2017011201-1.txt", Event.tsv(Event.of(1, 2, 1)));
    table.put(2, pipeline.land(2, Event.of(2, 2, 1)));
    Path folder = Files.createDirectory(pipeline.path("landing/private"));
    Files.setPosixFilePermissions(file, Set.of());
    Files.setPosixFilePermissions(folder, Set.of());

    unprivileged("load")
        .exits(4)
        .says("restate skip 2017011201-1.txt", "landing/private", "source.ignore");
    pipeline.expect(table);
    assertThat(unprivileged("status", "--json").exits(0).each("files", "file"))
        .containsExactly("2017011201-1.txt", "private/");

    Files.delete(folder);
    unprivileged("skip", "2017011201-1.txt", "--reason", "not ours").exits(0).says("no copy");
    unprivileged("load").exits(0);
  }

  @Test
  void linkToNothingHoldsUpWaitUntilItIsSkippedAndLoadsOnceItLeadsSomewhere() throws IOException {
    TestPipeline inMemory = TestPipeline.inMemory();
    IntStream.range(0, 5)
        .forEach(index -> table.put(index, inMemory.land(index, Event.of(index, 2, 0))));
    inMemory.ok("load");
    inMemory.ok("wait", "--event-time", Event.period(0));
    Files.createSymbolicLink(
        inMemory.path("landing/2017011200-2.txt"), inMemory.path("mount/file"));
    table.put(5, inMemory.land(5, Event.of(5, 2, 0)));

    inMemory.run("load").exits(4).says("2017011200-2.txt", "link to nothing");
    inMemory.expect(table);
    inMemory.run("wait", "--event-time", Event.period(0), "--timeout", "0s").exits(6);

    inMemory.ok("skip", "landing/2017011200-2.txt", "--reason", "unmounted");
    inMemory.ok("wait", "--event-time", Event.period(0));
    inMemory.ok("load");
    inMemory.ok("reprocess", "--process-time", Event.period(0));

    List<Event> straggler = Event.of(0, 3, 1);
    TestFiles.write(inMemory.path("mount/file"), Event.tsv(straggler));
    table.merge(0, straggler, Event::both);
    inMemory.ok("load");
    inMemory.expect(table);
  }

  @Test
  @Tag("slow")
  void recoveryThatCannotBeStagedIsNeverASuccessAndHoldsUpNoOtherPeriod() throws IOException {
    IntStream.range(0, 3)
        .forEach(index -> table.put(index, pipeline.land(index, Event.of(index, 2, 1))));
    pipeline.ok("load");
    Crash.at(
        pipeline,
        Progress.Step.PUBLISH,
        2,
        "reprocess",
        "--process-time",
        "2017011200..2017011202");
    table.put(3, pipeline.land(3, Event.of(3, 2, 1)));

    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, "PARTITION (process_time = '2017011202')");
      CommandResult load =
          pipeline
              .with("RESTATE_URL", proxy.url())
              .json("load")
              .exits(4)
              .says("Period 2017011202 failed");
      assertThat(load.texts("unfinished")).containsExactly("2017011202");
      assertThat(load.each("periods", "process_time"))
          .containsExactly("2017011200", "2017011201", "2017011203");
    }

    Path archived =
        TestFiles.files(
                pipeline.with("RESTATE_URL", SharedHive.url()).path("state/archive/2017011202"))
            .get(0);
    Set<PosixFilePermission> usual = Files.getPosixFilePermissions(archived);
    Files.setPosixFilePermissions(archived, Set.of());
    table.put(4, pipeline.land(4, Event.of(4, 2, 1)));
    assertThat(unprivileged("load", "--json").exits(4).each("periods", "process_time"))
        .containsExactly("2017011204");

    Files.setPosixFilePermissions(archived, usual);
    pipeline.ok("load");
    pipeline.expect(table);
  }

  private CommandResult unprivileged(String... args) {
    return pipeline.startUnder(UNPRIVILEGED, args).end();
  }
}
