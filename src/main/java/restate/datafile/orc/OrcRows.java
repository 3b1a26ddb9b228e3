package restate.datafile.orc;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowSink;
import restate.storage.FileEntry;
import restate.storage.Location;

/** Reads an ORC data file whose columns have the table's types, exactly as it stores them. */
public final class OrcRows {
  private static final Configuration SETTINGS = new Configuration(false);
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long MOST_PACKED_SECONDS = Long.MAX_VALUE / NANOS_PER_SECOND - 1;
  private static final long FIRST_DAY_OF_1583 = LocalDate.of(1583, 1, 1).toEpochDay();

  private final VectorizedRowBatch batch;
  private final ByteArrayOutputStream text = new ByteArrayOutputStream();
  private final List<Object> objects = new ArrayList<>();
  private boolean fitsCells = true;

  /**
   * What a file's footer says of it.
   *
   * @param hasAmbiguousDates whether it has dates before 1583 and names no calendar. Releases of
   *     Hive differ on which days those are, so only the server can tell.
   */
  public record Footer(long rows, TypeDescription schema, boolean hasAmbiguousDates) {
    /** Returns true if the file has the first of these columns, under their names or under none. */
    public boolean isStartOf(List<Column> columns) {
      List<String> names = schema.getFieldNames();
      return names.size() <= columns.size()
          && IntStream.range(0, names.size()).allMatch(at -> is(at, columns.get(at)));
    }

    private boolean is(int at, Column column) {
      String name = schema.getFieldNames().get(at);
      TypeDescription wanted = TypeDescription.fromString(StagedTypes.spell(column.type()));
      return Stream.of(column.name(), "_col" + at).anyMatch(name::equalsIgnoreCase)
          && schema.getChildren().get(at).equals(wanted, false);
    }
  }

  private OrcRows(VectorizedRowBatch batch) {
    this.batch = batch;
  }

  /** Fails unless the file ends in a whole footer. */
  public static Footer footer(FileEntry file) {
    return file.location().attempt("read", () -> readFooter(file));
  }

  private static Footer readFooter(FileEntry file) throws IOException {
    try (Reader reader = open(file)) {
      OrcProto.Footer footer = reader.getFileTail().getFooter();
      boolean ambiguous =
          !footer.hasCalendar()
              && footer.getStatisticsList().stream().anyMatch(OrcRows::startsBefore1583);
      return new Footer(reader.getNumberOfRows(), reader.getSchema(), ambiguous);
    }
  }

  private static boolean startsBefore1583(OrcProto.ColumnStatistics column) {
    OrcProto.TimestampStatistics times = column.getTimestampStatistics();
    long millis = Math.min(times.getMinimum(), times.getMinimumUtc());
    return Math.min(column.getDateStatistics().getMinimum(), TimeUnit.MILLISECONDS.toDays(millis))
        < FIRST_DAY_OF_1583;
  }

  /**
   * Passes on all rows, each with the given event time. Columns are taken by position, and those
   * after the file's last are null.
   */
  public static void read(FileEntry file, List<Column> columns, Instant eventTime, RowSink sink) {
    Location place = file.location();
    place.perform(
        "read",
        () -> {
          try (Reader reader = open(file);
              RecordReader rows = reader.rows()) {
            VectorizedRowBatch batch = reader.getSchema().createRowBatch();
            while (next(rows, batch)) {
              sink.rows(new OrcRows(batch).toRows(columns, eventTime));
            }
          }
        });
  }

  private static boolean next(RecordReader rows, VectorizedRowBatch batch) throws IOException {
    try {
      return rows.nextBatch(batch);
    } catch (RuntimeException e) {
      throw new IOException("its ORC data is corrupt", e);
    }
  }

  private static Reader open(FileEntry file) throws IOException {
    return OrcFile.createReader(
        file.location().path(),
        OrcFile.readerOptions(SETTINGS)
            .filesystem(file.location().fileSystem())
            .maxLength(file.size())
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(true));
  }

  private RowBatch toRows(List<Column> columns, Instant eventTime) {
    List<PackedRows.Vector> vectors =
        IntStream.range(0, columns.size())
            .mapToObj(at -> pack(at, columns.get(at).type()))
            .toList();
    int[] rows = IntStream.range(0, batch.size).toArray();
    if (!fitsCells
        || eventTime.isBefore(Instant.EPOCH)
        || eventTime.getEpochSecond() > MOST_PACKED_SECONDS) {
      return RowBatch.of(
          IntStream.of(rows).mapToObj(row -> new Row(0, eventTime, values(columns, row))).toList());
    }
    long[] times = new long[batch.size];
    Arrays.fill(times, eventTime.getEpochSecond() * NANOS_PER_SECOND);
    PackedRows packed = new PackedRows(vectors, times, text.toByteArray(), objects, text.size());
    return new PackedRows.Slice(packed, rows, 0, batch.size, 0);
  }

  private PackedRows.Vector pack(int column, ColumnType type) {
    long[] cells = new long[batch.size];
    boolean[] nulls = new boolean[batch.size];
    PackedRows.Encoding encoding = PackedRows.Encoding.of(type);
    for (int row = 0; row < batch.size; row++) {
      nulls[row] = column >= batch.numCols || VectorValues.isNull(batch.cols[column], row);
      if (!nulls[row]) {
        cells[row] = cell(batch.cols[column], type, encoding, row);
      }
    }
    return new PackedRows.Vector(type, cells, nulls);
  }

  private long cell(ColumnVector vector, ColumnType type, PackedRows.Encoding encoding, int row) {
    int at = vector.isRepeating ? 0 : row;
    return switch (encoding) {
      case WHOLE, DATE -> ((LongColumnVector) vector).vector[at];
      case FLOATING -> Double.doubleToRawLongBits(((DoubleColumnVector) vector).vector[at]);
      case DECIMAL -> ((DecimalColumnVector) vector).vector[at].serialize64(type.scale());
      case TIME -> nanos((TimestampColumnVector) vector, at);
      case TEXT -> span((BytesColumnVector) vector, at);
      case OBJECT -> {
        objects.add(requireNonNull(VectorValues.get(vector, type, row)));
        yield objects.size() - 1;
      }
    };
  }

  private long nanos(TimestampColumnVector times, int at) {
    long seconds = Math.floorDiv(times.time[at], 1000);
    fitsCells &= Math.abs(seconds) <= MOST_PACKED_SECONDS;
    return seconds * NANOS_PER_SECOND + times.nanos[at];
  }

  private long span(BytesColumnVector strings, int at) {
    int start = text.size();
    if (strings.length[at] > 0) {
      text.write(strings.vector[at], strings.start[at], strings.length[at]);
    }
    return PackedRows.span(start, text.size());
  }

  private @Nullable Object[] values(List<Column> columns, int row) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int at = 0; at < Math.min(values.length, batch.numCols); at++) {
      values[at] = VectorValues.get(batch.cols[at], columns.get(at).type(), row);
    }
    return values;
  }
}
