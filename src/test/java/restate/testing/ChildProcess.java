package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** A process that a test started, with its output in files. */
public final class ChildProcess implements AutoCloseable {
  /** On small data the optimizing compiler costs more than it saves. */
  public static final String QUICK_START =
      "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m ";

  private final Process process;
  private final Path out;
  private final Path err;

  public ChildProcess(Path folder, Map<String, String> environment, List<String> command) {
    out = folder.resolve(".out-" + UUID.randomUUID());
    err = folder.resolve(".err-" + UUID.randomUUID());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(RESTATE|HADOOP|KRB5|AWS).*"));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .put("RESTATE_OPTS", QUICK_START + "-Duser.language=tr -Duser.timezone=America/Sao_Paulo");
    builder.environment().putAll(environment);
    process = TestFiles.unchecked(builder::start);
  }

  public long pid() {
    return process.pid();
  }

  public void signal(String name) {
    TestFiles.unchecked(
        () -> new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().waitFor());
  }

  public void awaitLog(String text) {
    TestFiles.await(
        "it logs " + text, () -> !process.isAlive() || TestFiles.read(err).contains(text));
    assertThat(TestFiles.read(err)).contains(text);
  }

  /** Returns what it has printed so far, on both streams. */
  public String output() {
    return TestFiles.read(out) + TestFiles.read(err);
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public CommandResult end() {
    TestFiles.await("it ends", () -> !process.isAlive());
    return new CommandResult(process.exitValue(), TestFiles.read(out), TestFiles.read(err));
  }

  /** Kills it, as {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  /** Kills it and all that it has started. */
  public void closeTree() {
    List<ProcessHandle> started = process.descendants().toList();
    close();
    started.forEach(ProcessHandle::destroyForcibly);
  }

  public List<ProcessHandle> descendants() {
    return process.descendants().toList();
  }

  /** Waits for something that it brings about, and shows its output if it ends first. */
  public void await(String what, BooleanSupplier condition) {
    TestFiles.await(what, () -> condition.getAsBoolean() || !isAlive());
    assertThat(isAlive()).as(() -> what + ":\n" + output()).isTrue();
  }
}
