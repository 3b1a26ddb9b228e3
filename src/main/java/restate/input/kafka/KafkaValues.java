package restate.input.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;
import restate.input.BadFileException;
import restate.input.RawRecord;
import restate.input.ReadHints;
import restate.input.avro.AvroReader;
import restate.input.avro.AvroSchemas;
import restate.input.avro.AvroValues;
import restate.input.csv.CsvDialect;
import restate.input.csv.CsvRecordBuilder;
import restate.input.csv.CsvRow;
import restate.input.csv.CsvTokenizer;
import restate.input.json.JsonLinesReader;
import restate.input.json.JsonValues;
import restate.input.text.Line;
import restate.model.Dialect;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/**
 * Decodes the value of a Kafka record: one line of delimited text, one JSON object, or one Avro
 * record.
 */
final class KafkaValues {
  private static final int AVRO_HEADER = 10;

  private final ReadSpec readSpec;
  private final Charset charset;
  private final Supplier<Map<Long, Schema>> schemas;
  private final Supplier<CsvDialect> layout;
  private final Optional<Boolean> recordedQuotes;
  private final Map<Long, Decoding> decodings = new HashMap<>();

  private Dialect.@Nullable Delimiting delimiting;

  private record Decoding(GenericDatumReader<GenericRecord> reader, List<String> names) {}

  KafkaValues(
      ReadSpec readSpec, ReadHints hints, String embeddedSchemas, Supplier<List<byte[]>> sample) {
    this.recordedQuotes = hints.recorded().map(Dialect::delimiting).map(Dialect.Delimiting::quotes);
    this.readSpec = readSpec;
    this.charset =
        Optional.ofNullable(readSpec.read().encoding()).map(Charset::forName).orElse(UTF_8);
    this.schemas = Suppliers.memoize(() -> schemas(embeddedSchemas, readSpec));
    this.layout =
        Suppliers.memoize(
            () ->
                CsvDialect.of(
                    sample.get().stream()
                        .map(value -> line(1, new String(value, charset)))
                        .toList(),
                    new ReadSpec(
                        readSpec.columns(),
                        readSpec.olderWidths(),
                        readSpec.eventTime(),
                        readSpec.zone(),
                        readSpec.read().withoutHeader()),
                    hints));
  }

  /** Of a value that is not empty. */
  static ReadSettings.Format looksLike(byte[] value) {
    if (value.length >= AVRO_HEADER && value[0] == (byte) 0xC3 && value[1] == 1) {
      return ReadSettings.Format.AVRO;
    }
    int at = 0;
    while (at < value.length - 1 && Character.isWhitespace(value[at])) {
      at++;
    }
    return value[at] == '{' ? ReadSettings.Format.JSONL : ReadSettings.Format.DELIMITED;
  }

  static String shown(byte[] value) {
    return "base64:" + Base64.getEncoder().encodeToString(value);
  }

  /** Null until a value has been delimited text. */
  Dialect.@Nullable Delimiting delimiting() {
    return delimiting;
  }

  RawRecord decode(long number, byte[] value) {
    ReadSettings.Format wanted = readSpec.read().format();
    ReadSettings.Format format = wanted == ReadSettings.Format.AUTO ? looksLike(value) : wanted;
    try {
      if (format.isBinary()) {
        return avro(number, value);
      }
      Line line = line(number, charset.newDecoder().decode(ByteBuffer.wrap(value)).toString());
      return format == ReadSettings.Format.JSONL ? JsonLinesReader.record(line) : delimited(line);
    } catch (CharacterCodingException e) {
      return RawRecord.malformed(
          number,
          shown(value),
          "its value is not "
              + charset
              + " text, nor Avro in single-object encoding; see source.encoding");
    } catch (BadFileException e) {
      return RawRecord.malformed(number, shown(value), String.valueOf(e.getMessage()));
    }
  }

  private RawRecord delimited(Line line) {
    CsvDialect found = layout.get();
    boolean quoted =
        Objects.requireNonNullElse(
            readSpec.read().quotes(), recordedQuotes.orElse(found.separator().impliesQuotes()));
    if (delimiting == null) {
      delimiting = found.delimiting(quoted);
    }
    Deque<Line> only = new ArrayDeque<>(List.of(line));
    CsvRow cells =
        requireNonNull(
            new CsvTokenizer(only::poll, found.separator(), () -> quoted, found::isRow).next());
    return new CsvRecordBuilder(readSpec, found, null).record(cells);
  }

  private RawRecord avro(long number, byte[] value) {
    if (looksLike(value) != ReadSettings.Format.AVRO) {
      throw new BadFileException("its value is not in Avro's single-object encoding");
    }
    long fingerprint = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong(2);
    Schema schema = schemas.get().get(fingerprint);
    if (schema == null || schema.getType() != Schema.Type.RECORD) {
      throw new BadFileException(
          "no record schema in kafka.schemas has the fingerprint "
              + HexFormat.of().toHexDigits(fingerprint));
    }
    Decoding decoding =
        decodings.computeIfAbsent(
            fingerprint,
            key ->
                new Decoding(new GenericDatumReader<>(schema), AvroReader.names(schema, readSpec)));
    try {
      BinaryDecoder in =
          DecoderFactory.get().binaryDecoder(value, AVRO_HEADER, value.length - AVRO_HEADER, null);
      GenericRecord record = decoding.reader().read(null, in);
      if (!in.isEnd()) {
        throw new IOException("bytes follow the record");
      }
      return RawRecord.named(number, decoding.names(), AvroValues.fields(record, 0));
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw BadFileException.corrupt("Avro", e);
    }
  }

  /** Those that the file was landed with, and over them those that the folder has now. */
  private static Map<Long, Schema> schemas(String embedded, ReadSpec readSpec) {
    try {
      Map<Long, Schema> known =
          AvroSchemas.byFingerprint(
              ((List<?>) requireNonNull(JsonValues.read(embedded)))
                  .stream().map(String::valueOf).toList());
      Optional.ofNullable(readSpec.read().schemas())
          .map(Path::of)
          .filter(Files::isDirectory)
          .ifPresent(
              folder -> AvroSchemas.byFingerprint(AvroSchemas.in(folder)).forEach(known::put));
      return known;
    } catch (IOException | RuntimeException e) {
      throw BadFileException.corrupt("Avro schema", e);
    }
  }

  private static Line line(long number, String text) {
    return new Line(number, CharMatcher.anyOf("\r\n").trimTrailingFrom(text), "\n", null);
  }
}
