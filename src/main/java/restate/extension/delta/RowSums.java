package restate.extension.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * Computes a checksum of the rows in Parquet files. It does not depend on the order of the rows, or
 * on which file each is in.
 */
record RowSums(DeltaLog log, StructType schema) {
  /** Returns the checksum of the files' rows, or empty if a file cannot be read. */
  Optional<Long> of(List<Location> files) {
    long sum = 0;
    for (Location file : files) {
      FileStatus status = FileStatus.of(file.uri(), file.stat().map(FileEntry::size).orElse(0L), 0);
      try (CloseableIterator<FileReadResult> batches =
          log.engine()
              .getParquetHandler()
              .readParquetFiles(DeltaLog.only(status), schema, Optional.empty())) {
        while (batches.hasNext()) {
          sum += sum(batches.next().getData());
        }
      } catch (IOException | RuntimeException e) {
        LoggerFactory.getLogger(RowSums.class)
            .warn("Cannot read {}: {}", file, Wording.printable(Failure.reason(e)));
        return Optional.empty();
      }
    }
    return Optional.of(sum);
  }

  private long sum(ColumnarBatch batch) {
    long sum = 0;
    for (int row = 0; row < batch.getSize(); row++) {
      Hasher hasher = Hashing.farmHashFingerprint64().newHasher();
      for (int column = 0; column < schema.length(); column++) {
        put(hasher, batch.getColumnVector(column), row);
      }
      sum += hasher.hash().asLong();
    }
    return sum;
  }

  private static void put(Hasher hasher, ColumnVector values, int row) {
    DataType type = values.getDataType();
    hasher.putBoolean(values.isNullAt(row));
    if (values.isNullAt(row)) {
      return;
    }
    if (type instanceof StructType struct) {
      IntStream.range(0, struct.length())
          .forEach(field -> put(hasher, values.getChild(field), row));
    } else if (type instanceof ArrayType) {
      putAll(hasher, values.getArray(row).getElements());
    } else if (type instanceof MapType) {
      putAll(hasher, values.getMap(row).getKeys());
      putAll(hasher, values.getMap(row).getValues());
    } else {
      Object value = DeltaLog.value(values, row);
      byte[] bytes = value instanceof byte[] binary ? binary : value.toString().getBytes(UTF_8);
      hasher.putInt(bytes.length).putBytes(bytes);
    }
  }

  private static void putAll(Hasher hasher, ColumnVector values) {
    hasher.putInt(values.getSize());
    IntStream.range(0, values.getSize()).forEach(row -> put(hasher, values, row));
  }
}
