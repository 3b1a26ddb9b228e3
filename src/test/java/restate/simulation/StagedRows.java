package restate.simulation;

import com.google.common.collect.Range;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import restate.model.EventHour;
import restate.model.HiveTime;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.storage.Location;

/** Reads ORC files for {@link MemoryHive}, and remembers each row's values by its first column. */
final class StagedRows {
  private static final Configuration NO_SETTINGS = new Configuration(false);

  private final Map<String, List<String>> values = new HashMap<>();

  List<String> valuesOf(String id) {
    return values.get(id);
  }

  /** Adds the rows that have one of these file numbers. */
  void read(Location file, Range<Long> fileNumbers, Map<PeriodHour, List<String>> into) {
    forEachRow(
        file,
        (batch, row) -> {
          int last = batch.cols.length - 1;
          LongColumnVector numbers = (LongColumnVector) batch.cols[last];
          if (fileNumbers.contains(numbers.vector[numbers.isRepeating ? 0 : row])) {
            PeriodHour partition =
                PeriodHour.of(
                    new EventHour(text(batch, last - 2, row)),
                    new PeriodId(text(batch, last - 1, row)));
            into.computeIfAbsent(partition, key -> new ArrayList<>())
                .add(remember(batch, last - 2, row));
          }
        });
  }

  /** Returns the first column of a file that the direct route has written. */
  List<String> ids(Location file) {
    List<String> ids = new ArrayList<>();
    forEachRow(file, (batch, row) -> ids.add(remember(batch, batch.cols.length, row)));
    return ids;
  }

  private static void forEachRow(Location file, ObjIntConsumer<VectorizedRowBatch> visitor) {
    try (Reader orc =
            OrcFile.createReader(
                file.path(),
                OrcFile.readerOptions(NO_SETTINGS)
                    .filesystem(file.fileSystem())
                    .useUTCTimestamp(true));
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

  private String remember(VectorizedRowBatch batch, int columns, int row) {
    String id = text(batch, 0, row);
    values.put(
        id, IntStream.range(0, columns).mapToObj(column -> text(batch, column, row)).toList());
    return id;
  }

  private static String text(VectorizedRowBatch batch, int column, int row) {
    if (batch.cols[column] instanceof TimestampColumnVector times) {
      int at = times.isRepeating ? 0 : row;
      return times.isNull[at] ? null : HiveTime.spell(Instant.ofEpochMilli(times.time[at]));
    }
    return ((BytesColumnVector) batch.cols[column]).toString(row);
  }
}
