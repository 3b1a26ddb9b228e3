package restate.datafile;

import restate.model.RowSink;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * Writes and reads the data files of one {@link FileSchema}. Any thread may use it, and the writers
 * that it creates share a quarter of the heap for their rows.
 */
public interface DataFormat {
  /** Returns the end of a file's name, such as {@code .parquet}. */
  String extension();

  /** Returns how many writers may be open at once, whatever their rows. */
  int mostOpenFiles();

  /**
   * Creates a file, which must not exist.
   *
   * @param small whether it gets so few rows that large buffers would cost more than they save
   */
  DataFileWriter create(Location file, boolean small);

  /** Fails unless the file ends in a whole footer. Any program may have written it. */
  Footer footer(FileEntry file);

  /**
   * Passes on a file's rows, whose event time is the epoch. They have the schema's columns and
   * then, if it has one, {@code process_time}. A column that the file lacks is null, and one that
   * the table has widened since is widened.
   */
  void read(FileEntry file, RowSink sink);
}
