package restate.input.avro;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;
import restate.input.BadFileException;
import restate.input.FieldNames;
import restate.input.InputFile;
import restate.input.InputFormats;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.input.kafka.KafkaFile;
import restate.input.kafka.KafkaFileReader;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** Reads an Avro container file whose fields are the columns. */
public final class AvroReader implements RawRecordReader {
  private final AvroFile file;
  private final List<String> names;
  private long number;

  private AvroReader(AvroFile file, ReadSpec readSpec) {
    this.file = file;
    this.names = names(file.schema(), readSpec);
  }

  public static RawRecordReader open(InputFile input, ReadSpec readSpec) {
    AvroFile file = AvroFile.open(input);
    if (KafkaFile.hasSchema(file.schema())) {
      return new KafkaFileReader(input, file, readSpec);
    }
    if (!Set.of(ReadSettings.Format.AUTO, ReadSettings.Format.AVRO)
        .contains(readSpec.read().format())) {
      file.close();
      throw InputFormats.isNot(readSpec.read().format());
    }
    return new AvroReader(file, readSpec);
  }

  public static List<String> names(Schema schema, ReadSpec readSpec) {
    FieldNames columns = new FieldNames(readSpec.names());
    return schema.getFields().stream().map(field -> name(field, columns)).toList();
  }

  @Override
  public @Nullable RawRecord next() {
    GenericRecord record = file.next();
    try {
      return record == null ? null : RawRecord.named(++number, names, AvroValues.fields(record, 0));
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      throw BadFileException.corrupt("Avro", e);
    }
  }

  @Override
  public Optional<List<String>> names() {
    return Optional.of(names);
  }

  @Override
  public ReadSettings.Format format() {
    return ReadSettings.Format.AVRO;
  }

  @Override
  public void close() {
    file.close();
  }

  /** A field that was renamed keeps its old name as an alias, which the table may still have. */
  private static String name(Schema.Field field, FieldNames columns) {
    return Stream.concat(Stream.of(field.name()), field.aliases().stream())
        .filter(name -> columns.columnOf(name) >= 0)
        .findFirst()
        .orElse(field.name());
  }
}
