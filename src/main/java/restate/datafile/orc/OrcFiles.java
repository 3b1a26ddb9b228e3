package restate.datafile.orc;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.MemoryManagerImpl;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import restate.datafile.DataFormat;
import restate.datafile.FileSchema;
import restate.datafile.Footer;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.RowSink;
import restate.storage.FileEntry;
import restate.storage.Location;

/** A table's data files as ORC, or the staged files from which Hive inserts rows. */
public final class OrcFiles implements DataFormat {
  /** The buffer is small because over a hundred writers may be open at once. */
  private static final int BUFFER_BYTES = 32 * 1024;

  /** Clearing larger buffers would take most of the time that a small file needs. */
  private static final int SMALL_BUFFER_BYTES = 4 * 1024;

  /** What a writer keeps for a column whatever its rows, mostly for run-length encoding. */
  private static final int COLUMN_BYTES = 32 * 1024;

  private static final int DICTIONARY_BYTES = 100 * 1024;
  private static final int STREAMS_PER_COLUMN = 3;
  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 4;

  /** The columns that follow the rows' own in a staged file; see {@code create-staging.sql}. */
  private static final List<Column> STAGED_KEYS =
      List.of(
          new Column("event_key", ColumnType.STRING),
          new Column("period_key", ColumnType.STRING),
          new Column("file_number", ColumnType.of(ColumnType.Kind.INT)));

  /** The table properties that also apply to the files written for the table. */
  private static final List<OrcConf> FOLLOWED =
      List.of(
          OrcConf.COMPRESS,
          OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD,
          OrcConf.STRIPE_SIZE,
          OrcConf.ROW_INDEX_STRIDE,
          OrcConf.BLOOM_FILTER_COLUMNS,
          OrcConf.BLOOM_FILTER_FPP);

  private final FileSchema files;
  private final TypeDescription schema;
  private final int firstConstant;
  private final Configuration settings = settings();
  private final Queue<VectorBatch> idleVectors = new ConcurrentLinkedQueue<>();
  private final MemoryManager memory;

  public OrcFiles(FileSchema files, Map<String, String> tableProperties) {
    this(files, files.hasPeriod() ? files.periodColumn() : files.columns().size(), BUDGET);
    for (OrcConf key : FOLLOWED) {
      if (tableProperties.containsKey(key.getAttribute())) {
        key.setString(settings, tableProperties.get(key.getAttribute()));
      }
    }
  }

  private OrcFiles(FileSchema files, int firstConstant, long budget) {
    this.files = files;
    this.schema = OrcRows.schema(files.inFileOrder());
    this.firstConstant = firstConstant;
    this.memory = new MemoryManagerImpl(budget);
  }

  /**
   * Returns the format of staged files. Their rows have these columns, and then an event key, a
   * period and the file's number.
   */
  public static OrcFiles staged(List<Column> columns) {
    List<Column> all = new ArrayList<>();
    columns.forEach(column -> all.add(new Column("c" + all.size(), column.type())));
    all.addAll(STAGED_KEYS);
    // The table's own files may be open beside these.
    return new OrcFiles(new FileSchema(all, FileSchema.NO_PERIOD), columns.size(), BUDGET / 2);
  }

  @Override
  public String extension() {
    return ".orc";
  }

  /**
   * ORC's memory manager bounds only the rows that writers hold, and not what each column needs.
   */
  @Override
  public int mostOpenFiles() {
    long buffer = bufferSize(OrcConf.STRIPE_SIZE.getLong(settings), BUFFER_BYTES);
    boolean hasDictionaries = OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.getDouble(settings) > 0;
    long column =
        COLUMN_BYTES + STREAMS_PER_COLUMN * buffer + (hasDictionaries ? DICTIONARY_BYTES : 0);
    return (int) Math.max(1, BUDGET / (column * (schema.getMaximumId() + 1)));
  }

  @Override
  public OrcFileWriter create(Location file, boolean small) {
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(settings)
            .fileSystem(file.fileSystem())
            .setSchema(schema)
            .memory(memory)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    options.bufferSize(
        bufferSize(options.getStripeSize(), small ? SMALL_BUFFER_BYTES : BUFFER_BYTES));
    return new OrcFileWriter(file, file.attempt("write", () -> writer(file, options)), this);
  }

  @Override
  public Footer footer(FileEntry file) {
    return OrcFooters.read(file, files);
  }

  @Override
  public void read(FileEntry file, RowSink sink) {
    OrcRows.read(file, files, sink);
  }

  boolean hasPeriod() {
    return files.hasPeriod();
  }

  /** Lends vectors. Writers share them, since far more writers are open than are at work. */
  void withVectors(Consumer<VectorBatch> work) {
    VectorBatch vectors =
        Objects.requireNonNullElseGet(
            idleVectors.poll(), () -> new VectorBatch(schema, firstConstant));
    work.accept(vectors);
    idleVectors.add(vectors);
  }

  /** The wider the table, the smaller the buffers. */
  private int bufferSize(long stripeBytes, int most) {
    return WriterImpl.getEstimatedBufferSize(stripeBytes, schema.getMaximumId() + 1, most);
  }

  private static Writer writer(Location file, OrcFile.WriterOptions options) throws IOException {
    PhysicalFsWriter bytes = new PhysicalFsWriter(file.fileSystem(), file.path(), options);
    NativeSnappyCodec.install(bytes.getStreamOptions());
    return OrcFile.createWriter(file.path(), options.physicalWriter(bytes));
  }

  private static Configuration settings() {
    Configuration settings = new Configuration(false);
    // ORC's default, zstd, is unknown to Hive 3.
    OrcConf.COMPRESS.setString(settings, CompressionKind.SNAPPY.name());
    // Dictionaries take a quarter of the time, and Snappy finds most of the same repeats.
    OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.setDouble(settings, 0);
    OrcConf.ROWS_BETWEEN_CHECKS.setLong(settings, 1);
    return settings;
  }
}
