package restate.format.csv;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import restate.format.ReadHints;
import restate.format.record.RawRecord;
import restate.format.text.Line;
import restate.model.Dialect;
import restate.model.ReadSpec;

/** Makes records of delimited lines that come one at a time and have no header, as messages do. */
public final class DelimitedValues {
  private final ReadSpec readSpec;
  private final CsvDialect dialect;
  private final boolean quoted;

  /** Detects the dialect from some of the lines, unless the hints have it. */
  public DelimitedValues(List<Line> sample, ReadSpec readSpec, ReadHints hints) {
    this.readSpec = readSpec;
    this.dialect =
        CsvDialect.of(sample, readSpec.withSettings(readSpec.read().withoutHeader()), hints);
    this.quoted =
        CsvReader.knownQuotes(readSpec, hints.recorded())
            .orElse(dialect.separator().impliesQuotes());
  }

  public Dialect.Delimiting delimiting() {
    return dialect.delimiting(quoted);
  }

  public RawRecord of(Line line) {
    Deque<Line> only = new ArrayDeque<>(List.of(line));
    Tokenizer tokenizer = Tokenizer.of(readSpec.read(), only::poll, dialect, () -> quoted);
    return new CsvRecordBuilder(readSpec, dialect, null).record(requireNonNull(tokenizer.next()));
  }
}
