package restate.format.avro;

import java.util.Optional;
import restate.format.BinaryFormat;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** Avro container files. */
public final class AvroFormat extends BinaryFormat {

  private final Envelope envelope;

  /** Reads the Avro files whose records only wrap values, which may be in any format. */
  public interface Envelope {
    /** Returns empty if the file is not one of those. */
    Optional<RawRecordReader> open(InputFile file, AvroFile avro, ReadSpec readSpec);
  }

  public AvroFormat(Envelope envelope) {
    super("avro", "Obj\\x01");
    this.envelope = envelope;
  }

  @Override
  public RawRecordReader open(InputFile file, ReadSpec readSpec) {
    AvroFile avro = AvroFile.open(file);
    try {
      Optional<RawRecordReader> wrapped = envelope.open(file, avro, readSpec);
      if (wrapped.isPresent()) {
        return wrapped.get();
      }
      checkAllowed(readSpec.read());
      return new AvroReader(this, avro, readSpec);
    } catch (RuntimeException e) {
      avro.close();
      throw e;
    }
  }
}
