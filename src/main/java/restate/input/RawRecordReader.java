package restate.input;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.input.csv.SimpleCsvFile;
import restate.input.text.LegacyEncoding;
import restate.model.Dialect;
import restate.model.ReadSettings;

/** A file's records, one after another. Any call may throw {@link BadFileException}. */
public interface RawRecordReader extends AutoCloseable {
  /** Null at the end. */
  @Nullable RawRecord next();

  /** The names that all records share, from a header or a schema. */
  default Optional<List<String>> names() {
    return Optional.empty();
  }

  ReadSettings.Format format();

  /** Where the last record came from, beyond its line, as the start of a reject's reason. */
  default String place() {
    return "";
  }

  /** Empty unless this is delimited text whose lines can mostly be read each on its own. */
  default Optional<SimpleCsvFile> simpleCsv() {
    return Optional.empty();
  }

  /** What the file was found to be, for people to read. Complete once it has been read. */
  default String describe() {
    return format().name().toLowerCase(Locale.ROOT);
  }

  /** What the file was found to be, for reading it again. Complete once it has been read. */
  default Dialect dialect() {
    return Dialect.of(format(), null);
  }

  /** Whether it has been read in an encoding that {@link LegacyEncoding} chose. */
  default boolean isEncodingGuessed() {
    return false;
  }

  @Override
  void close();
}
