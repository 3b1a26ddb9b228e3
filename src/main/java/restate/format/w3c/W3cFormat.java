package restate.format.w3c;

import java.util.function.Predicate;
import restate.format.RawRecordReader;
import restate.format.record.FieldNames;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.model.ReadSpec;

/** The W3C extended log format, and Zeek's variant of it. */
public final class W3cFormat extends TextFormat {
  public W3cFormat() {
    super("w3c", Trait.UNTYPED);
  }

  /** A table whose columns are not the log's fields reads it by position, as delimited text. */
  @Override
  public boolean detect(TextFile text, ReadSpec readSpec) {
    if (text.file().hints().isLegacy() || readSpec.read().delimiter() != null) {
      return false;
    }
    FieldNames eventTime = new FieldNames(readSpec.mapping().pathsBehind(readSpec.eventTime()));
    Predicate<String> isTime = name -> eventTime.columnOf(name) >= 0;
    return W3cReader.firstNames(text)
        .filter(names -> readSpec.columns().isEmpty() || names.stream().anyMatch(isTime))
        .isPresent();
  }

  @Override
  public RawRecordReader open(TextFile text, ReadSpec readSpec) {
    return new W3cReader(text, this, readSpec.read());
  }
}
