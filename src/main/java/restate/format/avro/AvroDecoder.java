package restate.format.avro;

import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import restate.format.record.BadFileException;
import restate.format.record.RawRecord;
import restate.format.record.UnionChoice;
import restate.model.ReadSpec;

/** Decodes single Avro records of one schema. */
public final class AvroDecoder {
  private final GenericDatumReader<GenericRecord> reader;
  private final List<String> names;
  private final List<UnionChoice> unions;

  public AvroDecoder(Schema schema, ReadSpec readSpec) {
    if (schema.getType() != Schema.Type.RECORD) {
      throw new BadFileException("its Avro schema is not a record");
    }
    this.reader = new GenericDatumReader<>(schema);
    this.names = AvroReader.names(schema, readSpec);
    this.unions = UnionChoice.ofFields(names, readSpec);
  }

  /** Decodes the record that fills the value after its header. */
  public RawRecord decode(long number, byte[] value, int headerBytes) {
    try {
      BinaryDecoder in =
          DecoderFactory.get().binaryDecoder(value, headerBytes, value.length - headerBytes, null);
      GenericRecord record = reader.read(null, in);
      if (!in.isEnd()) {
        throw new IOException("bytes follow the record");
      }
      return RawRecord.named(number, names, AvroValues.fields(record, unions));
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw BadFileException.corrupt("Avro", e);
    }
  }
}
