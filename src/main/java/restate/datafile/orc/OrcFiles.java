package restate.datafile.orc;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.MemoryManagerImpl;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import restate.model.Column;
import restate.storage.Location;

/** Creates and opens the ORC files of one attempt, whose writers share a part of the heap. */
public final class OrcFiles {
  /** The buffer is small because over a hundred writers may be open at once. */
  private static final int BUFFER_BYTES = 32 * 1024;

  /** Clearing larger buffers would take most of the time that a small file needs. */
  private static final int SMALL_BUFFER_BYTES = 4 * 1024;

  /** What a writer keeps for a column whatever its rows, mostly for run-length encoding. */
  private static final int COLUMN_BYTES = 32 * 1024;

  private static final int DICTIONARY_BYTES = 100 * 1024;
  private static final int STREAMS_PER_COLUMN = 3;

  /** The table properties that also apply to the files written for the table. */
  private static final List<OrcConf> FOLLOWED =
      List.of(
          OrcConf.COMPRESS,
          OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD,
          OrcConf.STRIPE_SIZE,
          OrcConf.ROW_INDEX_STRIDE,
          OrcConf.BLOOM_FILTER_COLUMNS,
          OrcConf.BLOOM_FILTER_FPP);

  private final List<Column> columns;
  private final Configuration forTable = settings();
  private final Configuration forInsert = settings();
  private final Queue<VectorBatch> idleVectors = new ConcurrentLinkedQueue<>();
  private final long budget = Runtime.getRuntime().maxMemory() / 4;
  private final MemoryManager memory = new MemoryManagerImpl(budget);

  /**
   * Where copied rows go.
   *
   * @param number what they have as their file's number, if the file is a staged one
   */
  public record Target(OrcFileWriter writer, int number) {}

  public OrcFiles(List<Column> columns, Map<String, String> tableProperties) {
    this.columns = columns;
    for (OrcConf key : FOLLOWED) {
      if (tableProperties.containsKey(key.getAttribute())) {
        key.setString(forTable, tableProperties.get(key.getAttribute()));
      }
    }
  }

  /**
   * Returns how many files may be open at once. ORC's memory manager bounds only the rows that
   * writers hold, so their number must bound what each needs for its columns.
   */
  public int mostOpenFiles() {
    TypeDescription schema = stagedSchema();
    long buffer = bufferSize(OrcConf.STRIPE_SIZE.getLong(forTable), schema, BUFFER_BYTES);
    boolean hasDictionaries = OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.getDouble(forTable) > 0;
    long column =
        COLUMN_BYTES + STREAMS_PER_COLUMN * buffer + (hasDictionaries ? DICTIONARY_BYTES : 0);
    return (int) Math.max(1, budget / (column * (schema.getMaximumId() + 1)));
  }

  /** Returns the schema of a staged file, which matches {@code sql/load/create-staging.sql}. */
  private TypeDescription stagedSchema() {
    return schema(column -> "c" + column)
        .addField("event_key", TypeDescription.createString())
        .addField("period_key", TypeDescription.createString())
        .addField("file_number", TypeDescription.createInt());
  }

  public OrcFileWriter createStaged(Location file) {
    return create(file, stagedSchema(), forInsert, BUFFER_BYTES);
  }

  public OrcFileWriter createForTable(Location file, boolean small) {
    TypeDescription schema = schema(column -> columns.get(column).name());
    return create(file, schema, forTable, small ? SMALL_BUFFER_BYTES : BUFFER_BYTES);
  }

  public Reader open(Location file) throws IOException {
    return OrcFile.createReader(
        file.path(),
        OrcFile.readerOptions(forInsert)
            .filesystem(file.fileSystem())
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(true));
  }

  /** Copies the rows of a staged file to the targets of their event keys. Others are left out. */
  public void copy(Location staged, Map<String, Target> targets) {
    staged.perform(
        "read",
        () -> {
          try (Reader reader = open(staged);
              RecordReader rows = reader.rows()) {
            new VectorBatch(reader.getSchema(), columns.size()).copy(rows, targets);
          }
        });
  }

  int columnCount() {
    return columns.size();
  }

  /** Lends vectors. Writers share them, since far more writers are open than are at work. */
  void withVectors(Consumer<VectorBatch> work) {
    VectorBatch vectors =
        Objects.requireNonNullElseGet(
            idleVectors.poll(), () -> new VectorBatch(stagedSchema(), columns.size()));
    work.accept(vectors);
    idleVectors.add(vectors);
  }

  private OrcFileWriter create(
      Location file, TypeDescription schema, Configuration settings, int bufferBytes) {
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(settings)
            .fileSystem(file.fileSystem())
            .setSchema(schema)
            .memory(memory)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    options.bufferSize(bufferSize(options.getStripeSize(), schema, bufferBytes));
    return new OrcFileWriter(file, file.attempt("write", () -> writer(file, options)), this);
  }

  private static Writer writer(Location file, OrcFile.WriterOptions options) throws IOException {
    PhysicalFsWriter bytes = new PhysicalFsWriter(file.fileSystem(), file.path(), options);
    NativeSnappyCodec.install(bytes.getStreamOptions());
    return OrcFile.createWriter(file.path(), options.physicalWriter(bytes));
  }

  /** The wider the table, the smaller the buffers. */
  private static int bufferSize(long stripeBytes, TypeDescription schema, int most) {
    return WriterImpl.getEstimatedBufferSize(stripeBytes, schema.getMaximumId() + 1, most);
  }

  private TypeDescription schema(IntFunction<String> name) {
    TypeDescription schema = TypeDescription.createStruct();
    for (int i = 0; i < columns.size(); i++) {
      schema.addField(
          name.apply(i), TypeDescription.fromString(StagedTypes.spell(columns.get(i).type())));
    }
    return schema;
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
