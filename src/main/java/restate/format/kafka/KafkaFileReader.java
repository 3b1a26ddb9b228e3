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
  private long number;
  private String place = "";

  private KafkaFileReader(InputFile input, AvroFile file, ReadSpec readSpec) {
    this.file = file;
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
    byte[] value = value(record);
    KafkaFile.schemaIn(record).ifPresent(schema -> values.learn(value, schema));
    if (value.length < (Integer) record.get("size")) {
      return RawRecord.malformed(
          number, value, "its value is longer than " + InputLimits.RECORD_LIMIT);
    }
    return value.length == 0
        ? RawRecord.malformed(number, "", "it has no value")
        : values.decode(number, value);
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
    return Dialect.of("avro", values.delimiting());
  }

  /** A schema is stored with its first record, and moves on to the next if that one is left out. */
  @Override
  public void copyWithout(BitSet leftOut, OutputStream out) throws IOException {
    Map<Integer, WriterSchema> orphans = new HashMap<>();
    file.copy(
        out,
        (record, at) -> {
          Optional<Integer> id = WriterSchema.idOf(value(record));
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
        byte[] value = value(record);
        if (value.length > 0 && KafkaValues.looksDelimited(value)) {
          sample.add(value);
          bytes += value.length;
        }
      }
    }
    return sample;
  }

  private static byte[] value(GenericRecord record) {
    return record.get("value") instanceof ByteBuffer value ? TextBytes.copy(value) : new byte[0];
  }
}
