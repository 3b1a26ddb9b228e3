package restate.format.parquet;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import restate.error.Failure;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.storage.FileEntry;

/** Reads and interprets the footer of a Parquet file. */
public final class ParquetFooters {
  private static final ParquetReadOptions OPTIONS =
      ParquetReadOptions.builder(new PlainParquetConfiguration()).build();

  /** The key under which Parquet's own tools keep the first writer of a file that they rewrite. */
  static final String FIRST_WRITER = "original.created.by";

  private static final int MAGIC_BYTES = 4;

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

  /** Returns the program that first wrote the file's values, or empty text if that is unknown. */
  static String firstWriter(FileMetaData footer) {
    return Strings.nullToEmpty(
        footer.getKeyValueMetaData().getOrDefault(FIRST_WRITER, footer.getCreatedBy()));
  }

  /**
   * Returns true if the file has INT96 times from Impala, which stores the wall clock and not UTC.
   */
  static boolean hasLocalInt96(FileMetaData footer) {
    return Ascii.toLowerCase(firstWriter(footer)).startsWith("impala")
        && footer.getSchema().getColumns().stream()
            .map(column -> column.getPrimitiveType().getPrimitiveTypeName())
            .anyMatch(PrimitiveType.PrimitiveTypeName.INT96::equals);
  }

  /** Returns how many bytes lie between the footer and the last data or index that it refers to. */
  static long unexplainedBytes(InputFile file, List<BlockMetaData> groups) {
    long end = MAGIC_BYTES;
    for (BlockMetaData group : groups) {
      for (ColumnChunkMetaData column : group.getColumns()) {
        end = Math.max(end, column.getStartingPos() + column.getTotalSize());
        IndexReference index = column.getOffsetIndexReference();
        if (index != null) {
          end = Math.max(end, index.getOffset() + index.getLength());
        }
      }
    }
    long lengthAt = file.size() - MAGIC_BYTES - Integer.BYTES;
    try (InputFile.Bytes bytes = file.open()) {
      return lengthAt
          - Integer.reverseBytes(Ints.fromByteArray(bytes.readAt(lengthAt, Integer.BYTES)))
          - end;
    }
  }
}
