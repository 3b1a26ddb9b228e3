package restate.format.compression;

import java.nio.charset.StandardCharsets;
import restate.format.Format;
import restate.format.InputFile;

/**
 * Hadoop's SequenceFile, whose values {@link DecompressedStream} gives as those of another format.
 */
public final class SequenceFileFormat extends Format {
  public SequenceFileFormat() {
    super("sequencefile");
  }

  @Override
  public boolean isContainer() {
    return true;
  }

  /** A rewrite keeps only the values. */
  @Override
  public boolean accepts(InputFile file, String head) {
    return SequenceFileValues.startsLike(head.getBytes(StandardCharsets.ISO_8859_1))
        || file.hints().remnant().isPresent();
  }
}
