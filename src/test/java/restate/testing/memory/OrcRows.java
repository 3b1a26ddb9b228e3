package restate.testing.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import restate.model.Column;
import restate.model.ColumnType;
import restate.storage.Location;

/** Reads an ORC file into values of the classes that restate's readers give. */
final class OrcRows {
  private static final Configuration NO_SETTINGS = new Configuration(false);

  private OrcRows() {}

  static List<List<Object>> read(Location file, List<Column> columns) {
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(NO_SETTINGS)
            .filesystem(file.fileSystem())
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(true);
    List<List<Object>> rows = new ArrayList<>();
    try (Reader orc = OrcFile.createReader(file.path(), options);
        RecordReader records = orc.rows()) {
      VectorizedRowBatch batch = orc.getSchema().createRowBatch(64);
      while (records.nextBatch(batch)) {
        for (int row = 0; row < batch.size; row++) {
          rows.add(values(batch.cols, row, columns));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  private static List<Object> values(ColumnVector[] vectors, int row, List<Column> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(at -> value(vectors[at], row, columns.get(at).type()))
        .toList();
  }

  private static Object value(ColumnVector vector, int row, ColumnType type) {
    int at = vector.isRepeating ? 0 : row;
    if (!vector.noNulls && vector.isNull[at]) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> ((LongColumnVector) vector).vector[at] != 0;
      case TINYINT, SMALLINT, INT, BIGINT -> ((LongColumnVector) vector).vector[at];
      case FLOAT -> (float) ((DoubleColumnVector) vector).vector[at];
      case DOUBLE -> ((DoubleColumnVector) vector).vector[at];
      case DECIMAL ->
          ((DecimalColumnVector) vector)
              .vector[at]
              .getHiveDecimal()
              .bigDecimalValue()
              .setScale(type.scale());
      case STRING, VARCHAR, CHAR, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          new String(bytes((BytesColumnVector) vector, at), UTF_8);
      case BINARY -> bytes((BytesColumnVector) vector, at);
      case DATE -> LocalDate.ofEpochDay(((LongColumnVector) vector).vector[at]);
      case TIMESTAMP -> {
        TimestampColumnVector times = (TimestampColumnVector) vector;
        yield Instant.ofEpochSecond(Math.floorDiv(times.time[at], 1000), times.nanos[at]);
      }
      case ARRAY ->
          elements((ListColumnVector) vector, at, ((ListColumnVector) vector).child, type.part(0));
      case MAP -> {
        MapColumnVector map = (MapColumnVector) vector;
        yield zip(
            elements(map, at, map.keys, type.part(0)), elements(map, at, map.values, type.part(1)));
      }
      case STRUCT ->
          zip(
              Lists.transform(type.parts(), Column::name),
              values(((StructColumnVector) vector).fields, at, type.parts()));
    };
  }

  private static byte[] bytes(BytesColumnVector vector, int at) {
    return vector.length[at] == 0
        ? new byte[0]
        : Arrays.copyOfRange(
            vector.vector[at], vector.start[at], vector.start[at] + vector.length[at]);
  }

  private static List<Object> elements(
      MultiValuedColumnVector parent, int at, ColumnVector child, ColumnType type) {
    return LongStream.range(0, parent.lengths[at])
        .mapToObj(index -> value(child, (int) (parent.offsets[at] + index), type))
        .toList();
  }

  private static Map<Object, Object> zip(List<?> keys, List<Object> values) {
    Map<Object, Object> map = new LinkedHashMap<>();
    Streams.forEachPair(keys.stream(), values.stream(), map::put);
    return map;
  }
}
