package restate.format.parquet;

import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** Parquet files. */
public final class ParquetFormat extends BinaryFormat {

  public ParquetFormat() {
    // A control character sets the file apart from text that starts with the same letters.
    super("parquet", "PAR1(?:[\\x00-\\x08\\x0e-\\x1f]|\\z)", Trait.MAY_LACK_NAMES);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    checkAllowed(readSpec.read());
    return ParquetReader.open(this, file, readSpec);
  }
}
