package restate.rows.convert;

import com.google.common.primitives.Ints;
import java.time.Instant;
import java.util.Optional;
import restate.format.record.RawRecord;
import restate.rows.step.BadValueException;

/** Reads the event time of a record that was rejected, perhaps for another of its values. */
public final class RejectTimes {
  private final RowParser parser;
  private final FieldMatcher matcher;

  public RejectTimes(RowParser parser) {
    this.parser = parser;
    this.matcher = new FieldMatcher(parser.readSpec().names());
  }

  public Optional<Instant> of(RawRecord record) {
    int field = Ints.indexOf(matcher.columnsOf(record.names()), parser.eventColumn());
    try {
      return field < 0 || field >= record.values().size()
          ? Optional.empty()
          : Optional.ofNullable(parser.eventTime(record.values().get(field)));
    } catch (BadValueException noTime) {
      return Optional.empty();
    }
  }
}
