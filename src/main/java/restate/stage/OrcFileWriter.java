package restate.stage;

import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Writer;
import org.slf4j.LoggerFactory;
import restate.storage.Location;

/** One open ORC file. One thread at a time may use it. */
final class OrcFileWriter {
  private final Location file;
  private final Writer writer;

  OrcFileWriter(Location file, Writer writer) {
    this.file = file;
    this.writer = writer;
  }

  void write(VectorizedRowBatch batch) {
    file.attempt(
        "write",
        () -> {
          writer.addRowBatch(batch);
          return batch;
        });
  }

  /** Closes the file and returns its size. */
  long finish() {
    return file.attempt(
        "write",
        () -> {
          writer.close();
          return file.fileSystem().getFileStatus(file.path()).getLen();
        });
  }

  void abandon() {
    try {
      finish();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(OrcFileWriter.class).debug("Abandoning {}", file, e);
    }
    file.delete();
  }
}
