package restate.format.avro;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import restate.format.FilePart;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.batch.ReadAhead;
import restate.format.kafka.KafkaFile;
import restate.format.kafka.KafkaFileReader;
import restate.format.record.FieldNames;
import restate.format.record.UnionChoice;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.rows.InputFormats;
import restate.format.BatchReader;

/** Reads an Avro container file whose fields are the columns. */
public final class AvroReader extends BatchReader {
  /** A batch ends with the block that takes it past this, and so usually fits its first array. */
  private static final int BATCH_BYTES = 3 * ReadAhead.PART_BYTES / 4;

  private final AvroFile file;
  private final List<String> names;
  private final List<UnionChoice> unions;

  private AvroReader(AvroFile file, ReadSpec readSpec) {
    super(ReadSettings.Format.AVRO, AvroFile.LABEL);
    this.file = file;
    this.names = names(file.schema(), readSpec);
    this.unions = UnionChoice.ofFields(names, readSpec);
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
  protected @Nullable Batch readBatch(int rows) throws IOException {
    AvroBatch batch = new AvroBatch(file.schema(), unions);
    for (AvroFile.Block block;
        batch.arena().size() < BATCH_BYTES
            && batch.size() < rows
            && (block = file.nextBlock()) != null; ) {
      batch.add(block);
    }
    return batch.size() == 0 ? null : batch;
  }

  @Override
  protected void skipOutside(FilePart part) throws IOException {
    file.restrictTo(part);
  }

  @Override
  protected List<String> fieldNames() {
    return names;
  }

  @Override
  public List<String> metadata() {
    return file.producerMetadata();
  }

  @Override
  public Rewriting rewriting() {
    return (erased, out) -> file.copy(out, (record, number) -> !erased.get(number));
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
