package restate.clusters;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import restate.local.LocalHive;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Real servers on loopback, each set up as some kind of cluster is. */
final class Servers {
  private Servers() {}

  /** A Hive 4 with these lines laid over the local server's settings. Stop it after use. */
  static LocalHive hive4(String settings, String jvmOptions) {
    Path home = SharedHive.newFolder("hive-");
    TestFiles.write(home.resolve("settings.properties"), settings);
    TestFiles.write(home.resolve("jvm.options"), ChildProcess.QUICK_START + jvmOptions);
    return new LocalHive(home);
  }

  /** Starts a JVM that keeps its temporary files in its home. The arguments end in a class. */
  static ChildProcess java(Path home, String javaHome, String classPath, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                javaHome + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + home,
                "-cp",
                classPath));
    command.addAll(List.of(arguments));
    return new ChildProcess(home, Map.of(), command);
  }

  /** Writes a file such as {@code core-site.xml}. */
  static void writeSite(Path file, Map<String, String> settings) {
    TestFiles.write(
        file,
        settings.entrySet().stream()
            .map(
                e ->
                    "<property><name>"
                        + e.getKey()
                        + "</name><value>"
                        + e.getValue()
                        + "</value></property>")
            .collect(joining("\n", "<configuration>\n", "\n</configuration>\n")));
  }

  /** The main job, each command in a process of its own and with all that it can log. */
  static void loadAndReprocess(TestPipeline pipeline, String... secrets) {
    pipeline.land(0, Event.of(0, 9, 1, 2, 3));
    List<CommandResult> outcomes =
        new ArrayList<>(List.of(pipeline.start("load", "-v").end().exits(0)));
    pipeline.land(0, Event.of(0, 4, 1, 4));
    outcomes.add(pipeline.start("reprocess", "--process-time", "2017011200", "-v").end().exits(0));
    outcomes.add(
        pipeline
            .start("verify", "--deep", "--process-time", "2017011200", "--json", "-v")
            .end()
            .exits(0));

    assertThat(Iterables.getLast(outcomes).json().get("rows").asInt()).isEqualTo(4);
    for (String secret : secrets) {
      outcomes.forEach(outcome -> assertThat(outcome.out() + outcome.err()).doesNotContain(secret));
      TestFiles.files(pipeline.path("state"))
          .forEach(file -> assertThat(TestFiles.read(file)).doesNotContain(secret));
    }
  }
}
