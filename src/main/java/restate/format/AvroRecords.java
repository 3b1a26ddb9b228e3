package restate.format;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;
import restate.schema.ReadSettings;
import restate.schema.Recipe;

/** Reads an Avro container file with the schema that it was written with. */
final class AvroRecords implements Records {
  static {
    // Avro allocates whatever length the data claims, unless it is told these.
    System.setProperty("org.apache.avro.limits.bytes.maxLength", "" + Limits.RECORD_BYTES);
    System.setProperty("org.apache.avro.limits.string.maxLength", "" + Limits.RECORD_BYTES);
    System.setProperty(
        "org.apache.avro.limits.collectionItems.maxLength", "" + Limits.NESTED_VALUES);
  }

  private final InputFile.Bytes bytes;
  private final long size;
  private final DataFileReader<GenericRecord> reader;
  private final List<String> names;
  private long number;

  private AvroRecords(InputFile.Bytes bytes, long size, Recipe recipe) throws IOException {
    this.bytes = bytes;
    this.size = size;
    this.reader = new DataFileReader<>(new Seekable(bytes, size), new GenericDatumReader<>());
    if (reader.getSchema().getType() != Schema.Type.RECORD) {
      throw new BadFile("its Avro schema is not a record");
    }
    Names columns = new Names(recipe.names());
    this.names =
        reader.getSchema().getFields().stream().map(field -> name(field, columns)).toList();
    if (names.size() > Limits.FIELDS) {
      throw Limits.tooWide(1);
    }
  }

  static Records open(InputFile file, Recipe recipe) {
    InputFile.Bytes bytes = file.open();
    try {
      return new AvroRecords(bytes, file.size(), recipe);
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      bytes.close();
      throw BadFile.corrupt("Avro", e);
    }
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      if (!reader.hasNext()) {
        // The library takes a block that is cut short for the end of the file.
        if (reader.previousSync() != size) {
          throw new EOFException("its last block is incomplete");
        }
        return null;
      }
      return RawRecord.named(++number, names, AvroValues.fields(reader.next(), 0));
    } catch (IOException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | NoClassDefFoundError e) {
      throw BadFile.corrupt("Avro", e);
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
    bytes.close();
  }

  /** A field that was renamed keeps its old name as an alias, which the table may still have. */
  private static String name(Schema.Field field, Names columns) {
    return Stream.concat(Stream.of(field.name()), field.aliases().stream())
        .filter(name -> columns.columnOf(name) >= 0)
        .findFirst()
        .orElse(field.name());
  }

  private record Seekable(InputFile.Bytes bytes, long length) implements SeekableInput {
    @Override
    public void seek(long position) throws IOException {
      bytes.seek(position);
    }

    @Override
    public long tell() {
      return bytes.position();
    }

    @Override
    public int read(byte[] buffer, int offset, int count) {
      return bytes.read(buffer, offset, count);
    }

    @Override
    public void close() {}
  }
}
