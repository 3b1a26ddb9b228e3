package restate.datafile.orc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.datafile.DataFile;
import restate.datafile.DataFileWriter;
import restate.datafile.Footer;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.storage.Location;

/** One open ORC file. */
public final class OrcFileWriter implements DataFileWriter {
  private final Location file;
  private final OrcFiles owner;
  private final Map<String, Long> periods = new HashMap<>();
  private @Nullable Writer writer;

  OrcFileWriter(Location file, Writer writer, OrcFiles owner) {
    this.file = file;
    this.writer = writer;
    this.owner = owner;
  }

  @Override
  public void write(RowBatch rows, PeriodId period) {
    if (owner.hasPeriod()) {
      periods.merge(period.digits(), (long) rows.size(), Long::sum);
    }
    write(rows, owner.hasPeriod() ? List.<Object>of(period.digits()) : List.of());
  }

  /** Writes rows, each with the same values in the columns that rows do not fill. */
  public void write(RowBatch rows, List<Object> keys) {
    owner.withVectors(vectors -> vectors.write(rows, keys, this));
  }

  void write(VectorizedRowBatch batch) {
    file.perform("write", () -> requireNonNull(writer).addRowBatch(batch));
  }

  @Override
  @CanIgnoreReturnValue
  public DataFile finish() {
    Writer open = requireNonNull(writer);
    writer = null;
    return file.attempt(
        "write",
        () -> {
          if (owner.hasPeriod()) {
            open.addUserMetadata(Footer.PERIODS, UTF_8.encode(Footer.format(periods)));
          }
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
