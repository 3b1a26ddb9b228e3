package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import restate.error.Pause;

/** File operations for tests, without checked exceptions. */
public final class TestFiles {
  private TestFiles() {}

  /** Work that may fail in any way. */
  public interface Work<T> {
    T run() throws Exception;
  }

  @CanIgnoreReturnValue
  public static <T> T unchecked(Work<T> work) {
    try {
      return work.run();
    } catch (Exception e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }

  @CanIgnoreReturnValue
  public static Path write(Path file, String text) {
    return write(file, text.getBytes(UTF_8));
  }

  @CanIgnoreReturnValue
  public static Path write(Path file, byte[] bytes) {
    return unchecked(
        () ->
            Files.write(
                Files.createDirectories(file.getParent()).resolve(file.getFileName()), bytes));
  }

  public static String read(Path file) {
    return unchecked(() -> new String(Files.readAllBytes(file), UTF_8));
  }

  /** Every file below the folder, in order; none if it is absent. */
  public static List<Path> files(Path folder) {
    return unchecked(
        () -> {
          try (Stream<Path> paths = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            return paths.filter(Files::isRegularFile).sorted().toList();
          }
        });
  }

  public static void copy(Path from, Path to) {
    files(from)
        .forEach(
            file ->
                write(
                    to.resolve(from.relativize(file)), unchecked(() -> Files.readAllBytes(file))));
  }

  public static void delete(Path path) {
    unchecked(
        () -> {
          if (Files.exists(path)) {
            MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
          }
          return path;
        });
  }

  /** Waits for something that another process or thread brings about. */
  public static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(4).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as("waiting until " + what).isNegative();
      Pause.sleep(Duration.ofMillis(20));
    }
  }
}
