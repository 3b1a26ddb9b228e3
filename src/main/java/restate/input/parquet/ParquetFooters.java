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

/** Reads and interprets the footer of a Parquet file. */
public final class ParquetFooters {
  private static final ParquetReadOptions OPTIONS =
      ParquetReadOptions.builder(new PlainParquetConfiguration()).build();

  private ParquetFooters() {}

  /** Reads the footer. Throws {@link IllegalArgumentException} with the reason if there is none. */
  public static ParquetMetadata read(FileEntry file) {
    ParquetReader.Seekable input = new ParquetReader.Seekable(InputFile.of(file, ReadHints.NONE));
    try (SeekableInputStream in = input.newStream()) {
      return ParquetFileReader.readFooter(input, OPTIONS, in);
    } catch (IOException | RuntimeException e) {
      Throwables.throwIfInstanceOf(e, Failure.class);
      throw new IllegalArgumentException(Failure.reason(e), e);
    }
  }

  /** Returns true for a legacy two-level list, whose repeated field is the element itself. */
  public static boolean repeatsItsElement(GroupType list) {
    Type repeated = list.getType(0);
    return repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        || List.of("array", list.getName() + "_tuple").contains(repeated.getName());
  }
}
