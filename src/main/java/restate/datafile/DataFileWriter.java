package restate.datafile;

import restate.model.RowBatch;

/** One open data file. One thread at a time may use it. */
public interface DataFileWriter extends AutoCloseable {
  void write(RowBatch rows);

  /** Completes the file, and frees the writer's memory. */
  DataFile finish();

  /** Gives up an unfinished file without throwing. Its folder's owner deletes what was written. */
  @Override
  void close();
}
