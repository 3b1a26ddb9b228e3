package restate.format.parquet;

import java.util.Optional;
import java.util.regex.Pattern;
import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** Parquet files. */
public final class ParquetFormat implements BinaryFormat {
  /** A control character sets the file apart from text that starts with the same letters. */
  private static final Pattern MAGIC = Pattern.compile("PAR1(?:[\\x00-\\x08\\x0e-\\x1f]|\\z)");

  @Override
  public String name() {
    return "parquet";
  }

  @Override
  public Optional<Pattern> magic() {
    return Optional.of(MAGIC);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    checkAllowed(readSpec.read());
    return ParquetReader.open(this, file);
  }
}
