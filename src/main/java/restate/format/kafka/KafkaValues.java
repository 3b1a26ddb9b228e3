package restate.format.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.protobuf.Descriptors.Descriptor;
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
import org.jspecify.annotations.Nullable;
import restate.format.ReadHints;
import restate.format.avro.AvroSchemas;
import restate.format.csv.CsvDialect;
import restate.format.csv.CsvRecordBuilder;
import restate.format.csv.CsvRow;
import restate.format.csv.Tokenizer;
import restate.format.json.JsonRecords;
import restate.format.protobuf.ProtobufRecords;
import restate.format.record.BadFileException;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.format.regex.RegexRecords;
import restate.format.text.Line;
import restate.model.Dialect;
import restate.model.ProtobufSchema;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** Decodes the value of a Kafka record: one line of text, or one binary record. */
final class KafkaValues {
  private static final int AVRO_HEADER = 10;

  private final ReadSpec readSpec;
  private final Charset charset;
  private final Supplier<Map<Long, Schema>> schemas;
  private final Supplier<CsvDialect> layout;
  private final Optional<Boolean> recordedQuotes;
  private final Map<Long, AvroDecoder> decoders = new HashMap<>();
  private final Supplier<Optional<Descriptor>> messageType;
  private final Supplier<RegexRecords> regex;
  private final Optional<ConfluentValues> confluent;

  private Dialect.@Nullable Delimiting delimiting;

  KafkaValues(
      ReadSpec readSpec, ReadHints hints, String embeddedSchemas, Supplier<List<byte[]>> sample) {
    this.recordedQuotes = hints.recorded().map(Dialect::delimiting).map(Dialect.Delimiting::quotes);
    this.readSpec = readSpec;
    this.charset =
        Optional.ofNullable(readSpec.read().encoding()).map(Charset::forName).orElse(UTF_8);
    this.messageType =
        Suppliers.memoize(
            () -> Optional.ofNullable(readSpec.read().protobuf()).map(ProtobufSchema::link));
    this.regex = Suppliers.memoize(() -> new RegexRecords(readSpec.read()));
    // Release 0.1.0 rejected Confluent's wire format, and text in UTF-16 or UTF-32 may also start
    // with a zero byte.
    boolean excluded =
        hints.rules() == ReadHints.Rules.LEGACY || charset.name().matches("UTF-(16|32).*");
    this.confluent =
        excluded ? Optional.empty() : Optional.of(new ConfluentValues(readSpec, messageType));
    this.schemas = Suppliers.memoize(() -> schemas(embeddedSchemas, readSpec));
    this.layout =
        Suppliers.memoize(
            () ->
                CsvDialect.of(
                    sample.get().stream()
                        .map(value -> line(1, new String(value, charset)))
                        .toList(),
                    readSpec.withSettings(readSpec.read().withoutHeader()),
                    hints));
  }

  /** Guesses a value's format from its first bytes. The value must not be empty. */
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

  /** Returns the delimiting in use, or null until a value has been read as delimited text. */
  Dialect.@Nullable Delimiting delimiting() {
    return delimiting;
  }

  /** Registers the schema that the file stores with this value. */
  void learn(byte[] value, WriterSchema schema) {
    confluent.ifPresent(
        values -> WriterSchema.idOf(value).ifPresent(id -> values.learn(id, schema)));
  }

  RawRecord decode(long number, byte[] value) {
    ReadSettings.Format wanted = readSpec.read().format();
    ReadSettings.Format format = wanted == ReadSettings.Format.AUTO ? looksLike(value) : wanted;
    try {
      Optional<Integer> schemaId = WriterSchema.idOf(value);
      if (schemaId.isPresent() && confluent.isPresent()) {
        return confluent.get().decode(number, schemaId.get(), value);
      }
      if (format.isBinary()) {
        return messageType
            .get()
            .map(type -> ProtobufRecords.of(number, type, value))
            .orElseGet(() -> avro(number, value));
      }
      Line line = line(number, charset.newDecoder().decode(ByteBuffer.wrap(value)).toString());
      return switch (format) {
        case JSONL -> JsonRecords.of(line);
        case REGEX -> regex.get().of(line);
        default -> delimited(line);
      };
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
            Tokenizer.of(readSpec.read(), only::poll, found.separator(), () -> quoted, found::isRow)
                .next());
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
    return decoders
        .computeIfAbsent(fingerprint, any -> new AvroDecoder(schema, readSpec))
        .decode(number, value, AVRO_HEADER);
  }

  /** Returns the schemas stored in the file, overridden by those now in the schema folder. */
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
