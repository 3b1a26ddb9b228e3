package restate.datafile.orc;

import static java.util.Objects.requireNonNull;

import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.storage.Location;

/** One open ORC file. One thread at a time may use it. */
public final class OrcFileWriter {
  private final Location file;
  private @Nullable Writer writer;

  OrcFileWriter(Location file, Writer writer) {
    this.file = file;
    this.writer = writer;
  }

  public void write(VectorizedRowBatch batch) {
    file.attempt(
        "write",
        () -> {
          requireNonNull(writer).addRowBatch(batch);
          return batch;
        });
  }

  /** Closes the file, frees its memory and returns its size. */
  public long finish() {
    Writer open = writer;
    writer = null;
    return file.attempt(
        "write",
        () -> {
          if (open != null) {
            open.close();
          }
          return file.fileSystem().getFileStatus(file.path()).getLen();
        });
  }

  public void abandon() {
    try {
      finish();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(OrcFileWriter.class).debug("Abandoning {}", file, e);
    }
    file.delete();
  }
}
