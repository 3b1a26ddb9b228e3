package restate.input;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.model.Dialect;
import restate.model.ReadSettings;

/**
 * Gives records the numbers that they had before others were erased, for a {@code $line} column.
 */
final class RenumberedReader implements RawRecordReader {
  private final RawRecordReader records;
  private final List<Long> gaps;
  private int passed;

  RenumberedReader(RawRecordReader records, List<Long> gaps) {
    this.records = records;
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

  @Override
  public ReadSettings.Format format() {
    return records.format();
  }

  @Override
  public String place() {
    return records.place();
  }

  @Override
  public Dialect dialect() {
    return records.dialect();
  }

  @Override
  public void close() {
    records.close();
  }
}
