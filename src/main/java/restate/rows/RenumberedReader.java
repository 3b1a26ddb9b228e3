package restate.rows;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.ForwardingReader;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.record.RawRecord;
import restate.model.ReadSpec;

/**
 * Gives records the numbers that they had before the file lost others, for a {@code $line} column.
 */
final class RenumberedReader extends ForwardingReader {
  private final List<Long> gaps;
  private int passed;

  RenumberedReader(RawRecordReader records, List<Long> gaps) {
    super(records);
    this.gaps = gaps;
  }

  /** Returns the reader itself unless its numbers would be wrong. */
  static RawRecordReader of(RawRecordReader records, InputFile file, ReadSpec readSpec) {
    List<Long> gaps = file.hints().remnant().map(ReadHints.Remnant::gaps).orElse(List.of());
    return readSpec.mapping().hasLine() && !records.keepsLines() && !gaps.isEmpty()
        ? new RenumberedReader(records, gaps)
        : records;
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
