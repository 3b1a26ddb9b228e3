package restate.expression;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.List;
import restate.testing.TestFiles;

/** A line of {@code expressions.txt}: what an expression gives on the {@link SampleRow}. */
record PinnedResult(String sql, String result, String inHive) {
  static final String NOT_IN_HIVE = "not in Hive";

  static List<PinnedResult> all() {
    return TestFiles.read(Path.of("src/test/resources/expressions.txt"))
        .lines()
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .map(Splitter.on("  =>  ")::splitToList)
        .map(parts -> new PinnedResult(parts.get(0), parts.get(1), parts.get(parts.size() - 1)))
        .toList();
  }
}
