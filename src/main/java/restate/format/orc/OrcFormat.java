package restate.format.orc;

import java.util.Optional;
import java.util.regex.Pattern;
import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** ORC files. */
public final class OrcFormat implements BinaryFormat {
  /** A zero byte sets the file apart from text that starts with the same letters. */
  private static final Pattern MAGIC = Pattern.compile("(?s)ORC.{0,500}\\x00");

  @Override
  public String name() {
    return "orc";
  }

  @Override
  public Optional<Pattern> magic() {
    return Optional.of(MAGIC);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    checkAllowed(readSpec.read());
    return OrcReader.open(this, file, readSpec);
  }

  @Override
  public boolean mayLackNames() {
    return true;
  }
}
