package restate.localhive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Removes what a killed server left behind. */
final class Leftovers {
  private Leftovers() {}

  static void sweep(Path home) throws IOException {
    delete(home.resolve("scratch"));
    FileUtils.cleanDirectory(home.resolve("tmp").toFile());
    Path warehouse = Files.createDirectories(home.resolve("warehouse"));
    List<Path> abandoned;
    try (Stream<Path> paths = Files.walk(warehouse)) {
      abandoned =
          paths.filter(path -> path.getFileName().toString().startsWith(".hive-staging")).toList();
    }
    for (Path folder : abandoned) {
      delete(folder);
    }
  }

  static void delete(Path folder) throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }
}
