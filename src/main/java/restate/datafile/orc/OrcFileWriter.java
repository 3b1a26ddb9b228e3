package restate.datafile.orc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.datafile.DataFile;
import restate.datafile.DataFileWriter;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.storage.Location;

/** One open ORC file: for a table, or staged, and so with keys after the table's columns. */
public final class OrcFileWriter implements DataFileWriter {
  private final Location file;
  private final OrcFiles owner;
  private @Nullable Writer writer;

  OrcFileWriter(Location file, Writer writer, OrcFiles owner) {
    this.file = file;
    this.writer = writer;
    this.owner = owner;
  }

  @Override
  public void write(RowBatch rows, PeriodId period) {
    write(rows, List.of());
  }

  /** Writes rows to a staged file, each with the same values for its keys. */
  public void write(RowBatch rows, List<Object> keys) {
    owner.withVectors(vectors -> vectors.write(rows, keys, this));
  }

  void write(VectorizedRowBatch batch) {
    file.perform("write", () -> requireNonNull(writer).addRowBatch(batch));
  }

  boolean isStaged() {
    return requireNonNull(writer).getSchema().getChildren().size() > owner.columnCount();
  }

  @Override
  @CanIgnoreReturnValue
  public DataFile finish() {
    Writer open = requireNonNull(writer);
    writer = null;
    return file.attempt(
        "write",
        () -> {
          open.close();
          return new DataFile(
              file, open.getNumberOfRows(), file.fileSystem().getFileStatus(file.path()).getLen());
        });
  }

  @Override
  public void close() {
    try {
      if (writer != null) {
        finish();
      }
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(OrcFileWriter.class).debug("Cannot close {}", file, e);
    }
  }
}
