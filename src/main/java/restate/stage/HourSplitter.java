package restate.stage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import restate.model.EventHour;
import restate.model.ProcessTime;
import restate.storage.Location;

/** Splits a file that many event hours share into one table file for each event hour. */
final class HourSplitter {
  private final StagingFiles staging;
  private final ProcessTime period;
  private final Map<String, OrcFileWriter> files = new HashMap<>();

  private HourSplitter(StagingFiles staging, ProcessTime period) {
    this.staging = staging;
    this.period = period;
  }

  /** Splits and deletes the shared file, and returns the files that replace it. */
  static List<StagedFile> split(StagingFiles staging, ProcessTime period, StagedFile shared) {
    HourSplitter splitter = new HourSplitter(staging, period);
    Location source = staging.stagedFile(shared.number());
    try {
      source.attempt("read", () -> splitter.copy(source));
      source.delete();
      return shared.rows().entrySet().stream()
          .map(
              hour ->
                  new StagedFile(
                      shared.number(),
                      1,
                      requireNonNull(splitter.files.get(hour.getKey().digits())).finish(),
                      Map.of(hour.getKey(), hour.getValue())))
          .toList();
    } catch (RuntimeException e) {
      splitter.files.values().forEach(OrcFileWriter::abandon);
      throw e;
    }
  }

  private Location copy(Location source) throws IOException {
    int columns = staging.shape().columns().size();
    try (Reader reader = staging.orc().open(source);
        RecordReader rows = reader.rows()) {
      VectorizedRowBatch batch = reader.getSchema().createRowBatch();
      Stream.of(batch.cols).forEach(Vectors::useUtc);
      VectorizedRowBatch run = VectorBatch.firstColumns(batch, columns);
      BytesColumnVector keys = (BytesColumnVector) batch.cols[columns];
      run.selectedInUse = true;
      while (rows.nextBatch(batch)) {
        for (int row = 0; row < batch.size; ) {
          String hour = keys.toString(row);
          run.size = 0;
          while (row < batch.size && hour.equals(keys.toString(row))) {
            run.selected[run.size++] = row++;
          }
          files.computeIfAbsent(hour, this::create).write(run);
        }
      }
    }
    return source;
  }

  private OrcFileWriter create(String hour) {
    return staging.orc().createForTable(staging.tableFile(period, new EventHour(hour)), false);
  }
}
