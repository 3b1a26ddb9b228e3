package restate.input.orc;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.util.StreamWrapperFileSystem;
import org.jspecify.annotations.Nullable;
import restate.input.BadFileException;
import restate.input.FieldNames;
import restate.input.InputFile;
import restate.input.InputLimits;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** Reads an ORC file, a stripe at a time. */
public final class OrcReader implements RawRecordReader {
  private static final int BATCH_ROWS = 256;

  private final InputFile.Bytes bytes;
  private final RecordReader rows;
  private final TypeDescription schema;
  private final VectorizedRowBatch batch;
  private final List<String> names;
  private final boolean byPosition;
  private int next;
  private long number;

  private OrcReader(InputFile.Bytes bytes, long size, ReadSpec readSpec) throws IOException {
    Configuration none = new Configuration(false);
    Path path = new Path("it");
    Reader reader =
        OrcFile.createReader(
            path,
            OrcFile.readerOptions(none)
                .filesystem(
                    new StreamWrapperFileSystem(new FSDataInputStream(bytes), path, size, none))
                .maxLength(size)
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true));
    this.bytes = bytes;
    this.schema = reader.getSchema();
    if (schema.getCategory() != TypeDescription.Category.STRUCT) {
      throw new BadFileException("its ORC schema is not a struct");
    }
    if (schema.getMaximumId() > InputLimits.FIELDS) {
      throw InputLimits.tooWide(1);
    }
    this.names = schema.getFieldNames();
    this.byPosition = hasNoNames(names, readSpec);
    // Only Java's writer has ever used the Julian calendar, and the others do not say which they
    // use.
    OrcConf.PROLEPTIC_GREGORIAN_DEFAULT.setBoolean(
        none,
        reader.getWriterVersion().getWriterImplementation()
            != OrcFile.WriterImplementation.ORC_JAVA);
    this.rows = reader.rows();
    this.batch = schema.createRowBatch(BATCH_ROWS);
  }

  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    InputFile.Bytes bytes = file.open();
    try {
      return new OrcReader(bytes, file.size(), readSpec);
    } catch (IOException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | NoClassDefFoundError e) {
      bytes.close();
      throw BadFileException.corrupt("ORC", e);
    }
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      while (next == batch.size) {
        next = 0;
        if (!rows.nextBatch(batch)) {
          return null;
        }
      }
      List<@Nullable Object> values = new OrcValues().fields(batch.cols, schema, next++, 0);
      RawRecord record = RawRecord.named(++number, names, values);
      return byPosition ? new RawRecord(number, null, values, record.raw(), null) : record;
    } catch (IOException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | NoClassDefFoundError e) {
      throw BadFileException.corrupt("ORC", e);
    }
  }

  @Override
  public Optional<List<String>> names() {
    return byPosition ? Optional.empty() : Optional.of(names);
  }

  @Override
  public ReadSettings.Format format() {
    return ReadSettings.Format.ORC;
  }

  @Override
  public void close() {
    try (bytes) {
      rows.close();
    } catch (IOException e) {
      throw BadFileException.corrupt("ORC", e);
    }
  }

  /** Old versions of Hive wrote {@code _col0}, {@code _col1} and so on in place of names. */
  private static boolean hasNoNames(List<String> names, ReadSpec readSpec) {
    List<String> wanted = readSpec.positionalFields();
    FieldNames known = new FieldNames(wanted);
    return names.stream().allMatch(name -> name.matches("_col[0-9]+") && known.columnOf(name) < 0)
        && (wanted.isEmpty()
            || names.size() == wanted.size()
            || readSpec.olderWidths().contains(names.size()));
  }
}
