package restate.datafile;

import restate.model.PeriodId;
import restate.model.RowBatch;

/** One open data file. One thread at a time may use it. */
public interface DataFileWriter extends AutoCloseable {
  /** Writes rows of one period. A file may get rows of several. */
  void write(RowBatch rows, PeriodId period);

  /** Completes the file, and frees the writer's memory. */
  DataFile finish();

  /** Gives up an unfinished file without throwing. Its folder's owner deletes what was written. */
  @Override
  void close();
}
