package restate.input.parquet;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import restate.input.BadFileException;
import restate.input.InputFile;
import restate.input.InputLimits;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.model.ReadSettings;

/** Reads a Parquet file, a row group at a time, checking the pages that have checksums. */
public final class ParquetReader implements RawRecordReader {
  private final ParquetFileReader reader;
  private final MessageType schema;
  private final List<String> names;
  private @Nullable RecordReader<Group> rows;
  private long left;
  private long number;

  private ParquetReader(ParquetFileReader reader) {
    this.reader = reader;
    this.schema = reader.getFileMetaData().getSchema();
    this.names = schema.getFields().stream().map(Type::getName).toList();
  }

  public static RawRecordReader open(InputFile file) {
    try {
      ParquetReadOptions options =
          ParquetReadOptions.builder().usePageChecksumVerification(true).build();
      ParquetReader records =
          new ParquetReader(ParquetFileReader.open(new Seekable(file), options));
      if (records.names.size() > InputLimits.FIELDS) {
        records.close();
        throw InputLimits.tooWide(1);
      }
      return records;
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      throw BadFileException.corrupt("Parquet", e);
    }
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      while (rows == null || left <= 0) {
        PageReadStore group = reader.readNextRowGroup();
        if (group == null) {
          return null;
        }
        rows =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(group, new GroupRecordConverter(schema));
        left = group.getRowCount();
      }
      left--;
      return RawRecord.named(++number, names, ParquetValues.fields(rows.read(), 0));
    } catch (IOException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | NoClassDefFoundError e) {
      throw BadFileException.corrupt("Parquet", e);
    }
  }

  @Override
  public Optional<List<String>> names() {
    return Optional.of(names);
  }

  @Override
  public ReadSettings.Format format() {
    return ReadSettings.Format.PARQUET;
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw BadFileException.corrupt("Parquet", e);
    }
  }

  record Seekable(InputFile file) implements org.apache.parquet.io.InputFile {
    @Override
    public long getLength() {
      return file.size();
    }

    @Override
    public SeekableInputStream newStream() {
      InputFile.Bytes bytes = file.open();
      return new DelegatingSeekableInputStream(bytes) {
        @Override
        public long getPos() {
          return bytes.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          bytes.seek(position);
        }
      };
    }

    /** The library starts its messages with this. */
    @Override
    public String toString() {
      return "it";
    }
  }
}
