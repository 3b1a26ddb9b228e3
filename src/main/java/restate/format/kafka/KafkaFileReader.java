package restate.format.kafka;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.Format;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.avro.AvroFile;
import restate.format.json.JsonFormat;
import restate.format.record.InputLimits;
import restate.format.record.RawRecord;
import restate.format.record.TextBytes;
import restate.model.Dialect;
import restate.model.ReadSpec;

/**
 * Reads a {@link KafkaFile}. Each Kafka record gives exactly one {@link RawRecord}, which states
 * the problem if the value cannot be decoded.
 */
public final class KafkaFileReader implements RawRecordReader {
  private static final int SAMPLED = 100;
  private static final Format AS_TEXT = new JsonFormat();

  private final AvroFile file;
  private final KafkaValues values;
  private final boolean compacted;
  private long number;
  private String place = "";

  private KafkaFileReader(InputFile input, AvroFile file, ReadSpec readSpec) {
    this.file = file;
    this.compacted = file.metadata(KafkaFile.COMPACTED).filter(Boolean::parseBoolean).isPresent();
    String schemas = file.metadata(KafkaFile.SCHEMAS).orElse("[]");
    this.values = new KafkaValues(readSpec, input.hints(), schemas, () -> sample(input));
  }

  /** Returns a reader of the Avro file, or empty unless {@code land} wrote it. */
  public static Optional<RawRecordReader> open(InputFile input, AvroFile file, ReadSpec readSpec) {
    return KafkaFile.hasSchema(file.schema())
        ? Optional.of(new KafkaFileReader(input, file, readSpec))
        : Optional.empty();
  }

  @Override
  public @Nullable RawRecord next() {
    GenericRecord record = file.next();
    if (record == null) {
      return null;
    }
    number++;
    place = "partition " + record.get("partition") + ", offset " + record.get("offset") + ": ";
    if (compacted && record.get("value") == null) {
      return RawRecord.dropped(number);
    }
    byte[] value = bytes(record, "value");
    byte[] header = bytes(record, "schema_id");
    KafkaFile.schemaIn(record)
        .ifPresent(schema -> SchemaId.of(header, value).ifPresent(id -> values.learn(id, schema)));
    if (value.length < (Integer) record.get("size")) {
      return RawRecord.malformed(
          number, value, "its value is longer than " + InputLimits.RECORD_LIMIT);
    }
    // A Protocol Buffers message may be empty, if its header says what it is.
    return value.length == 0 && (header.length == 0 || record.get("value") == null)
        ? RawRecord.malformed(number, "", "it has no value")
        : values.decode(number, header, value);
  }

  @Override
  public String place() {
    return place;
  }

  /** Returns a text format, so that text in any kind of value is parsed as in a text file. */
  @Override
  public Format format() {
    return AS_TEXT;
  }

  @Override
  public String describe() {
    return "records of the Kafka topic "
        + Wording.printable(file.metadata(KafkaFile.TOPIC).orElse(""));
  }

  @Override
  public Dialect dialect() {
    return Dialect.of("avro", values.delimiting()).withWholeSchemas(values.readsWholeSchemas());
  }

  /** A schema is stored with its first record, and moves on to the next if that one is left out. */
  @Override
  public void copyWithout(BitSet leftOut, OutputStream out) throws IOException {
    Map<SchemaId, WriterSchema> orphans = new HashMap<>();
    file.copy(
        out,
        (record, at) -> {
          Optional<SchemaId> id =
              record.get("value") == null
                  ? Optional.empty()
                  : SchemaId.of(bytes(record, "schema_id"), bytes(record, "value"));
          if (leftOut.get(at)) {
            id.ifPresent(
                found -> KafkaFile.schemaIn(record).ifPresent(own -> orphans.put(found, own)));
          } else {
            id.map(orphans::remove).ifPresent(schema -> KafkaFile.putSchema(record, schema));
          }
          return !leftOut.get(at);
        });
  }

  @Override
  public void close() {
    file.close();
  }

  private static List<byte[]> sample(InputFile input) {
    List<byte[]> sample = new ArrayList<>();
    try (AvroFile again = AvroFile.open(input)) {
      long bytes = 0;
      for (GenericRecord record;
          sample.size() < SAMPLED
              && bytes < InputLimits.RECORD_BYTES
              && (record = again.next()) != null; ) {
        byte[] value = bytes(record, "value");
        if (value.length > 0
            && bytes(record, "schema_id").length == 0
            && KafkaValues.looksDelimited(value)) {
          sample.add(value);
          bytes += value.length;
        }
      }
    }
    return sample;
  }

  private static byte[] bytes(GenericRecord record, String field) {
    return record.hasField(field) && record.get(field) instanceof ByteBuffer bytes
        ? TextBytes.copy(bytes)
        : new byte[0];
  }
}
