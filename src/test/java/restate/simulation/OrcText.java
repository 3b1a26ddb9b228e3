package restate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import restate.config.Address;
import restate.model.HiveTime;
import restate.rows.convert.IsoTimes;
import restate.storage.Location;

/**
 * Reads and writes ORC files for {@link MemoryHive}, with each value as text. Schedules meet the
 * same few files again and again, so both directions are cached.
 */
final class OrcText {
  private static final Configuration NO_SETTINGS = new Configuration(false);
  private static final Map<ByteBuffer, List<List<String>>> ROWS = newCache();
  private static final Map<List<?>, byte[]> FILES = newCache();

  private OrcText() {}

  /** Returns the rows of a folder's visible files. */
  static List<List<String>> readAll(Location folder) {
    List<byte[]> files =
        folder.fileSystem() instanceof MemoryFileSystem memory
            ? memory.visibleFiles(folder)
            : Lists.transform(MemoryPartitions.files(folder), file -> file.location().read());
    List<List<String>> rows = new ArrayList<>();
    for (byte[] bytes : files) {
      rows.addAll(
          ROWS.computeIfAbsent(
              ByteBuffer.wrap(bytes), any -> folder.attempt("read", () -> decode(bytes))));
    }
    return rows;
  }

  /** Creates a file whose columns have these names and types, which are string or timestamp. */
  static void write(Location file, Map<String, String> columns, List<List<String>> rows) {
    String schema = "struct<" + Joiner.on(',').withKeyValueSeparator(':').join(columns) + ">";
    byte[] bytes =
        FILES.computeIfAbsent(
            List.of(schema, rows),
            any -> file.attempt("write", () -> encode(TypeDescription.fromString(schema), rows)));
    file.perform(
        "write",
        () -> {
          try (OutputStream out = file.fileSystem().create(file.path(), false)) {
            out.write(bytes);
          }
        });
  }

  private static List<List<String>> decode(byte[] bytes) throws IOException {
    Location file = scratchFile();
    file.create(bytes);
    List<List<String>> found = new ArrayList<>();
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(NO_SETTINGS).filesystem(file.fileSystem()).useUTCTimestamp(true);
    try (Reader orc = OrcFile.createReader(file.path(), options);
        RecordReader rows = orc.rows()) {
      VectorizedRowBatch batch = orc.getSchema().createRowBatch(8);
      while (rows.nextBatch(batch)) {
        IntStream.range(0, batch.size)
            .forEach(
                row -> found.add(Stream.of(batch.cols).map(column -> text(column, row)).toList()));
      }
    }
    return found;
  }

  private static String text(ColumnVector column, int row) {
    int at = column.isRepeating ? 0 : row;
    if (!column.noNulls && column.isNull[at]) {
      return null;
    }
    if (column instanceof TimestampColumnVector times) {
      return HiveTime.spell(Instant.ofEpochMilli(times.time[at]));
    }
    return column instanceof LongColumnVector numbers
        ? "" + numbers.vector[at]
        : ((BytesColumnVector) column).toString(at);
  }

  private static byte[] encode(TypeDescription schema, List<List<String>> rows) throws IOException {
    Location file = scratchFile();
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(NO_SETTINGS)
            .fileSystem(file.fileSystem())
            .setSchema(schema)
            .compress(CompressionKind.NONE)
            .bufferSize(1_024)
            .useUTCTimestamp(true);
    try (Writer orc = OrcFile.createWriter(file.path(), options)) {
      VectorizedRowBatch batch = schema.createRowBatch(rows.size());
      for (List<String> row : rows) {
        for (int column = 0; column < batch.cols.length; column++) {
          set(batch.cols[column], batch.size, row.get(column));
        }
        batch.size++;
      }
      orc.addRowBatch(batch);
    }
    return file.read();
  }

  private static void set(ColumnVector column, int row, String value) {
    if (value == null) {
      column.noNulls = false;
      column.isNull[row] = true;
    } else if (column instanceof TimestampColumnVector times) {
      times.time[row] = IsoTimes.fromHive(value).orElseThrow().toEpochMilli();
    } else {
      ((BytesColumnVector) column).setVal(row, value.getBytes(UTF_8));
    }
  }

  private static Location scratchFile() {
    return new MemoryFileSystem(new MemoryStore(() -> 0))
        .open(Address.ofUri("mem://store/scratch/rows"));
  }

  private static <K, V> ConcurrentMap<K, V> newCache() {
    return CacheBuilder.newBuilder().maximumSize(10_000).<K, V>build().asMap();
  }
}
