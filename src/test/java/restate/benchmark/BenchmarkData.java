package restate.benchmark;

import com.google.common.base.Strings;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import restate.testing.Event;
import restate.testing.TestFiles;

/** Generates landing files like those of the video table: 85 bytes a row, hours mixed at random. */
final class BenchmarkData {
  private BenchmarkData() {}

  /** Adds the files of the period that many hours after 2017011200 to the folder. */
  static Path period(Path folder, int index, int files, int rows, int hours) {
    IntStream.range(0, files)
        .parallel()
        .forEach(number -> file(folder, index, number, rows / files, hours));
    return folder;
  }

  /** Adds one of that period's files to the folder. */
  static void file(Path folder, int index, int number, int rows, int hours) {
    TestFiles.unchecked(() -> Files.createDirectories(folder));
    List<String> starts =
        IntStream.rangeClosed(1, hours)
            .mapToObj(
                lag -> Event.period(index - lag).replaceFirst("(....)(..)(..)(..)", "$1-$2-$3T$4:"))
            .toList();
    Path file = folder.resolve(Event.period(index) + "-" + number + ".txt");
    SplittableRandom random = new SplittableRandom(Objects.hash(index, number));
    TestFiles.unchecked(() -> write(file, random, rows, starts));
  }

  private static Path write(Path file, SplittableRandom random, int rows, List<String> starts)
      throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      StringBuilder line = new StringBuilder();
      for (int row = 0; row < rows; row++) {
        line.setLength(0);
        line.append(new UUID(random.nextLong(), random.nextLong()))
            .append(random.nextBoolean() ? "\tPLAY-START\t" : "\tPLAY-STOP\t")
            .append(starts.get(row < starts.size() ? row : random.nextInt(starts.size())))
            .append(padded(random.nextInt(60), 2))
            .append(':')
            .append(padded(random.nextInt(60), 2))
            .append('.')
            .append(padded(random.nextInt(1_000), 3))
            .append("Z\t")
            .append(random.nextInt(3_600_000))
            .append('\t')
            .append(random.nextInt(60_000))
            .append('\n');
        out.append(line);
      }
    }
    return file;
  }

  private static String padded(int value, int digits) {
    return Strings.padStart(Integer.toString(value), digits, '0');
  }
}
