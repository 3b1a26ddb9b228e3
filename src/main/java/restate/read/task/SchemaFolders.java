package restate.read.task;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.ReadSpec;
import restate.storage.TemporaryFiles;

/** Takes the folder of {@code kafka.schemas}, which is on the client's disk, to a task. */
final class SchemaFolders {
  private SchemaFolders() {}

  static Map<String, byte[]> pack(ReadSpec readSpec) {
    Map<String, byte[]> files = new TreeMap<>();
    String folder = readSpec.read().schemas();
    if (folder != null && Files.isDirectory(Path.of(folder))) {
      try (DirectoryStream<Path> schemas = Files.newDirectoryStream(Path.of(folder), "*.avsc")) {
        for (Path file : schemas) {
          files.put(String.valueOf(file.getFileName()), Files.readAllBytes(file));
        }
      } catch (IOException e) {
        throw new Failure(
            ErrorCode.CONFIG, "Cannot read kafka.schemas: " + Failure.reason(e) + ".", e);
      }
    }
    return files;
  }

  /** Returns a read spec that has these files as its schemas. They go with the task's container. */
  static ReadSpec unpack(ReadSpec readSpec, Map<String, byte[]> files) {
    if (readSpec.read().schemas() == null) {
      return readSpec;
    }
    try {
      Path folder = Files.createTempDirectory("schemas");
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        Files.write(folder.resolve(file.getKey()), file.getValue());
      }
      return readSpec.withSettings(readSpec.read().withSchemas(folder.toString()));
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }
}
