package restate.format.batch;

import java.util.List;
import java.util.Optional;

/**
 * Turns batches of records into rows on the worker threads, with no object for a record or for a
 * usual value. Every format that has a fast path fills the same {@link FieldBatch}.
 *
 * <p>The fast path only accepts. It never rejects a record or refuses a file, and it decides
 * nothing about a file's dialect. Such a record is odd, and the format returns it as a {@link
 * RawRecord} in its turn. So a file gives the same rows and rejects with and without the fast path.
 */
public interface FastPath {
  /** Returns the record, for a format whose records name their own fields. */
  PlannedField root();

  /** Returns the fields that all records have. Without names, they are matched by position. */
  List<PlannedField> fields(Optional<List<String>> names);

  /** Starts a batch whose text is in this arena. Any thread may call this. */
  FieldBatch newBatch(ByteArena arena);

  /** Converts a batch that has been filled. Any thread may call this. */
  Converted convert(FieldBatch batch);

  /** A batch's rows, which wait for the reader to reach them. */
  interface Converted {
    /**
     * Passes on the records from this one up to the next odd one, and returns their number. They
     * must be on consecutive lines. Only the reader's own thread may call this.
     */
    int deliver(int first, long line);
  }
}
