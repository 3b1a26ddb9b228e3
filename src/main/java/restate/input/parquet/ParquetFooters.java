package restate.input.parquet;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import restate.error.Failure;
import restate.input.InputFile;
import restate.input.ReadHints;
import restate.storage.FileEntry;

/** What the footer of a Parquet file says. */
public final class ParquetFooters {
  private static final ParquetReadOptions OPTIONS =
      ParquetReadOptions.builder(new PlainParquetConfiguration()).build();

  private ParquetFooters() {}

  /** An {@link IllegalArgumentException} says why the file has none. */
  public static ParquetMetadata read(FileEntry file) {
    ParquetReader.Seekable input = new ParquetReader.Seekable(InputFile.of(file, ReadHints.NONE));
    try (SeekableInputStream in = input.newStream()) {
      return ParquetFileReader.readFooter(input, OPTIONS, in);
    } catch (IOException | RuntimeException e) {
      Throwables.throwIfInstanceOf(e, Failure.class);
      throw new IllegalArgumentException(Failure.reason(e), e);
    }
  }

  /** Whether a list is of the older kind, without a level between it and its elements. */
  public static boolean repeatsItsElement(GroupType list) {
    Type repeated = list.getType(0);
    return repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        || List.of("array", list.getName() + "_tuple").contains(repeated.getName());
  }
}
