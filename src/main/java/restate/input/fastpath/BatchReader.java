package restate.input.fastpath;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.input.BadFileException;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.input.mapping.PlannedField;
import restate.model.ReadSettings;

/**
 * Reads a binary file a batch of records at a time. With the fast path, the workers take each batch
 * apart into vectors, and only its odd records are made into objects.
 */
public abstract class BatchReader implements RawRecordReader {
  private final ReadSettings.Format format;
  private final String label;
  private @Nullable ReadAhead<Batch, Optional<FastPath.Converted>> ahead;
  private @Nullable Batch batch;
  private Optional<FastPath.Converted> converted = Optional.empty();
  private int row;
  private long number;

  /** Some consecutive records. One thread at a time uses a batch. */
  public interface Batch {
    int size();

    /** Returns the bytes that the batch's text is in, or to which it may be appended. */
    ByteArena arena();

    /** Gives each field its values, for as many records as the target has rows. */
    void fill(FieldBatch target, List<PlannedField> fields) throws IOException;

    /** Returns one record's values, as those of a {@link RawRecord}. */
    List<@Nullable Object> values(int row) throws IOException;
  }

  /** Creates a reader. The label is the format's name for messages. */
  protected BatchReader(ReadSettings.Format format, String label) {
    this.format = format;
    this.label = label;
  }

  /** Returns how many records of this size and this many fields make a batch. */
  protected static int rowsPerBatch(long bytes, long rows, int fields) {
    long each = Math.max(bytes / Math.max(rows, 1), 64);
    return (int)
        Math.max(1, Math.min(ReadAhead.PART_BYTES / each, FieldBatch.mostRows(4 * fields)));
  }

  /** Returns the next batch, or null at the end of the file. */
  protected abstract @Nullable Batch readBatch() throws IOException;

  /** Returns the names of the fields, even if they are matched by position. */
  protected abstract List<String> fieldNames();

  @Override
  public Optional<List<String>> names() {
    return Optional.of(fieldNames());
  }

  @Override
  public final ReadSettings.Format format() {
    return format;
  }

  @Override
  public final void use(FastPath fastPath) {
    List<PlannedField> fields = fastPath.fields(names());
    if (fields.size() == fieldNames().size()) {
      ahead =
          new ReadAhead<>(
              this::decodeBatch,
              part -> Math.max(part.arena().size(), ReadAhead.PART_BYTES),
              part -> convert(part, fastPath, fields));
    }
  }

  @Override
  public final @Nullable RawRecord next() {
    while (batch == null || passUsualRecords() == batch.size()) {
      if (!advance()) {
        return null;
      }
    }
    Batch current = batch;
    RawRecord record =
        RawRecord.named(
            ++number, fieldNames(), BadFileException.decoding(label, () -> current.values(row++)));
    return names().isPresent()
        ? record
        : new RawRecord(number, null, record.values(), record.raw(), null);
  }

  /** Returns the row that is next after those that the fast path takes. */
  private int passUsualRecords() {
    int count = converted.isPresent() ? converted.get().deliver(row, number + 1) : 0;
    number += count;
    row += count;
    return row;
  }

  private boolean advance() {
    row = 0;
    if (ahead == null) {
      batch = decodeBatch();
    } else {
      ReadAhead.Scanned<Batch, Optional<FastPath.Converted>> next = ahead.next();
      batch = next == null ? null : next.part();
      converted = next == null ? Optional.empty() : next.found();
    }
    return batch != null;
  }

  private @Nullable Batch decodeBatch() {
    return BadFileException.decoding(label, () -> Optional.ofNullable(readBatch())).orElse(null);
  }

  /** Returns empty for a batch with a fault, which the general reader then meets in its turn. */
  private Optional<FastPath.Converted> convert(
      Batch part, FastPath fastPath, List<PlannedField> fields) {
    FieldBatch target = fastPath.newBatch(part.arena());
    for (boolean room = true; room && target.size() < part.size(); ) {
      room = target.addRow();
    }
    try {
      part.fill(target, fields);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      LoggerFactory.getLogger(BatchReader.class)
          .debug("A batch of {} is read record by record: {}", label, e.getClass().getName());
      return Optional.empty();
    }
    return Optional.of(fastPath.convert(target));
  }
}
