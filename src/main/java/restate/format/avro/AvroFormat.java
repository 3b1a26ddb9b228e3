package restate.format.avro;

import java.util.Optional;
import java.util.regex.Pattern;
import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** Avro container files. */
public final class AvroFormat implements BinaryFormat {
  private static final Pattern MAGIC = Pattern.compile("Obj\\x01");

  private final Envelope envelope;

  /** Reads the Avro files whose records only wrap values, which may be in any format. */
  public interface Envelope {
    /** Returns empty if the file is not one of those. */
    Optional<RawRecordReader> open(InputFile file, AvroFile avro, ReadSpec readSpec);
  }

  public AvroFormat(Envelope envelope) {
    this.envelope = envelope;
  }

  @Override
  public String name() {
    return "avro";
  }

  @Override
  public Optional<Pattern> magic() {
    return Optional.of(MAGIC);
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    AvroFile avro = AvroFile.open(file);
    try {
      return envelope
          .open(file, avro, readSpec)
          .orElseGet(
              () -> {
                checkAllowed(readSpec.read());
                return new AvroReader(this, avro, readSpec);
              });
    } catch (RuntimeException e) {
      avro.close();
      throw e;
    }
  }
}
