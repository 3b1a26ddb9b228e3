package restate.stage;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.hive.StagingTable;
import restate.schema.Column;
import restate.storage.Location;

/** One staged file, with the columns of {@code sql/create-staging.sql}. */
final class OrcFileWriter {
  // All small, because over a hundred writers may be open at once.
  private static final int BATCH_ROWS = 256;
  private static final int BATCH_BYTES = 256 * 1024;
  private static final int BUFFER_BYTES = 32 * 1024;
  private static final long STRIPE_BYTES = 16L * 1024 * 1024;

  private final Location file;
  private final Writer writer;
  private final VectorizedRowBatch batch;
  private long batchBytes;

  OrcFileWriter(Location file, List<Column> columns) {
    this.file = file;
    TypeDescription schema = TypeDescription.createStruct();
    for (int i = 0; i < columns.size(); i++) {
      schema.addField(
          "c" + i, TypeDescription.fromString(StagingTable.stagedType(columns.get(i).type())));
    }
    schema
        .addField("event_key", TypeDescription.createString())
        .addField("period_key", TypeDescription.createString())
        .addField("file_number", TypeDescription.createInt());

    Configuration settings = new Configuration(false);
    // The files are read once, so dictionaries would cost more than they save.
    OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.setDouble(settings, 0);
    OrcConf.ROWS_BETWEEN_CHECKS.setLong(settings, 1);
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(settings)
            .fileSystem(file.fileSystem())
            .setSchema(schema)
            .compress(CompressionKind.SNAPPY) // ORC's default, zstd, is unknown to Hive 3.
            .bufferSize(BUFFER_BYTES)
            .stripeSize(STRIPE_BYTES)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    this.writer = file.attempt("write", () -> OrcFile.createWriter(file.path(), options));
    this.batch = schema.createRowBatch(BATCH_ROWS);
    Stream.of(batch.cols).forEach(Vectors::useUtc);
  }

  void write(@Nullable Object[] values, byte[] eventKey, byte[] period, int fileNumber) {
    int row = batch.size++;
    for (int i = 0; i < values.length; i++) {
      set(batch.cols[i], row, values[i]);
    }
    set(batch.cols[values.length], row, eventKey);
    set(batch.cols[values.length + 1], row, period);
    set(batch.cols[values.length + 2], row, fileNumber);
    if (batch.size == BATCH_ROWS || batchBytes > BATCH_BYTES) {
      file.attempt("write", this::flush);
    }
  }

  /** Answers the file's size. */
  long finish() {
    return file.attempt(
        "write",
        () -> {
          flush().close();
          return file.fileSystem().getFileStatus(file.path()).getLen();
        });
  }

  void abandon() {
    try {
      finish();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(OrcFileWriter.class).debug("Abandoning {}", file, e);
    }
    file.delete();
  }

  private Writer flush() throws IOException {
    writer.addRowBatch(batch);
    batch.reset();
    batchBytes = 0;
    return writer;
  }

  private void set(ColumnVector vector, int row, @Nullable Object value) {
    batchBytes += Vectors.set(vector, row, value);
  }
}
