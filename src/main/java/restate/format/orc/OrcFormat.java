package restate.format.orc;

import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** ORC files. */
public final class OrcFormat extends BinaryFormat {

  public OrcFormat() {
    // A zero byte sets the file apart from text that starts with the same letters.
    super("orc", "ORC.{0,500}\\x00", Trait.MAY_LACK_NAMES);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    checkAllowed(readSpec.read());
    return file.openWith(OrcReader.LABEL, bytes -> new OrcReader(this, file, bytes, readSpec));
  }
}
