package restate.datafile.orc;

import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import restate.storage.FileEntry;
import restate.storage.Location;

/** Counts the rows of ORC files from their footers. */
public final class OrcFooters {
  private static final Configuration SETTINGS = new Configuration(false);

  private OrcFooters() {}

  /** Fails unless the file ends in a whole footer. */
  public static long rows(FileEntry file) {
    Location location = file.location();
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(SETTINGS).filesystem(location.fileSystem()).maxLength(file.size());
    return location.attempt(
        "read",
        () -> {
          try (Reader reader = OrcFile.createReader(location.path(), options)) {
            return reader.getNumberOfRows();
          }
        });
  }
}
