package restate.simulation;

import com.google.common.collect.Range;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.storage.Location;

/** Reads staged ORC files for {@link MemoryHive}: each row's partition and its first column. */
final class StagedRows {
  private static final Configuration NO_SETTINGS = new Configuration(false);

  private StagedRows() {}

  /** Adds the rows that have one of these file numbers. */
  static void read(Location file, Range<Long> fileNumbers, Map<Partition, List<String>> into) {
    forEachRow(
        file,
        (batch, row) -> {
          int last = batch.cols.length - 1;
          LongColumnVector numbers = (LongColumnVector) batch.cols[last];
          if (fileNumbers.contains(numbers.vector[numbers.isRepeating ? 0 : row])) {
            Partition partition =
                Partition.of(
                    new EventHour(text(batch, last - 2, row)),
                    new PeriodId(text(batch, last - 1, row)));
            into.computeIfAbsent(partition, key -> new ArrayList<>()).add(text(batch, 0, row));
          }
        });
  }

  /** Returns the first column of a file that the direct route has written. */
  static List<String> ids(Location file) {
    List<String> ids = new ArrayList<>();
    forEachRow(file, (batch, row) -> ids.add(text(batch, 0, row)));
    return ids;
  }

  private static void forEachRow(Location file, ObjIntConsumer<VectorizedRowBatch> visitor) {
    try (Reader orc =
            OrcFile.createReader(
                file.path(), OrcFile.readerOptions(NO_SETTINGS).filesystem(file.fileSystem()));
        RecordReader rows = orc.rows()) {
      VectorizedRowBatch batch = orc.getSchema().createRowBatch(8);
      while (rows.nextBatch(batch)) {
        for (int row = 0; row < batch.size; row++) {
          visitor.accept(batch, row);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(VectorizedRowBatch batch, int column, int row) {
    return ((BytesColumnVector) batch.cols[column]).toString(row);
  }
}
