package restate.rows;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.ForwardingReader;
import restate.format.RawRecordReader;
import restate.format.record.RawRecord;

/**
 * Gives records the numbers that they had before others were erased, for a {@code $line} column.
 */
final class RenumberedReader extends ForwardingReader {
  private final List<Long> gaps;
  private int passed;

  RenumberedReader(RawRecordReader records, List<Long> gaps) {
    super(records);
    this.gaps = gaps;
  }

  @Override
  public @Nullable RawRecord next() {
    RawRecord record = records.next();
    if (record == null) {
      return null;
    }
    while (passed < gaps.size() && gaps.get(passed) <= record.line() + passed) {
      passed++;
    }
    return new RawRecord(
        record.line() + passed, record.names(), record.values(), record.raw(), record.problem());
  }

  @Override
  public Optional<List<String>> names() {
    return records.names();
  }
}
