package restate.datafile.parquet;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ColumnType;

/** Reads a file with parquet-java's own record reader and codecs, and none of restate's code. */
final class LibraryReader {
  private LibraryReader() {}

  /** Returns the rows, once it has checked the pages' checksums and the columns' statistics. */
  static List<Object> rows(Path file, List<Column> columns) throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .usePageChecksumVerification(true)
            .build();
    List<Object> rows = new ArrayList<>();
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file), options)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (int at = 0; at < reader.getRowGroups().size(); at++) {
        BlockMetaData block = reader.getRowGroups().get(at);
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(reader.readRowGroup(at), new GroupRecordConverter(schema));
        for (long row = 0; row < block.getRowCount(); row++) {
          rows.add(requireNonNull(RandomRows.comparable(struct(records.read(), columns).values())));
        }
        ColumnReadStoreImpl store =
            new ColumnReadStoreImpl(
                reader.readRowGroup(at),
                new GroupRecordConverter(schema).getRootConverter(),
                schema,
                null);
        for (ColumnChunkMetaData chunk : block.getColumns()) {
          checkStatistics(
              chunk, store.getColumnReader(schema.getColumnDescription(chunk.getPath().toArray())));
        }
      }
    }
    return rows;
  }

  private static void checkStatistics(ColumnChunkMetaData chunk, ColumnReader values) {
    Statistics<?> found = Statistics.createStats(chunk.getPrimitiveType());
    for (long left = chunk.getValueCount(); left > 0; left--) {
      if (values.getCurrentDefinitionLevel() < values.getDescriptor().getMaxDefinitionLevel()) {
        found.incrementNumNulls();
      } else {
        switch (chunk.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN -> found.updateStats(values.getBoolean());
          case INT32 -> found.updateStats(values.getInteger());
          case INT64 -> found.updateStats(values.getLong());
          case FLOAT -> found.updateStats(values.getFloat());
          case DOUBLE -> found.updateStats(values.getDouble());
          case BINARY, FIXED_LEN_BYTE_ARRAY -> found.updateStats(values.getBinary());
          case INT96 -> values.skip();
        }
      }
      values.consume();
    }
    Statistics<?> stored = chunk.getStatistics();
    if (found.getNanCount() > 0) {
      assertThat(stored.hasNonNullValue()).as("bounds of %s", chunk).isFalse();
      return;
    }
    assertThat(stored.getNumNulls()).as("nulls of %s", chunk).isEqualTo(found.getNumNulls());
    assertThat(stored.hasNonNullValue())
        .as("bounds of %s", chunk)
        .isEqualTo(found.hasNonNullValue());
    if (found.hasNonNullValue()) {
      checkBound(stored.getMinBytes(), found.getMinBytes(), -1);
      checkBound(stored.getMaxBytes(), found.getMaxBytes(), 1);
    }
  }

  private static void checkBound(byte[] stored, byte[] found, int side) {
    if (found.length <= 256) {
      assertThat(stored).isEqualTo(found);
    } else {
      assertThat(stored).hasSizeLessThanOrEqualTo(256);
      assertThat(Integer.signum(Arrays.compareUnsigned(stored, found))).isEqualTo(side);
    }
  }

  private static Map<String, @Nullable Object> struct(Group group, List<Column> fields) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    fields.forEach(field -> values.put(field.name(), value(group, field.name(), field.type())));
    return values;
  }

  private static @Nullable Object value(Group group, String name, ColumnType type) {
    if (group.getFieldRepetitionCount(name) == 0) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> group.getBoolean(name, 0);
      case TINYINT, SMALLINT, INT -> (long) group.getInteger(name, 0);
      case BIGINT -> group.getLong(name, 0);
      case FLOAT -> group.getFloat(name, 0);
      case DOUBLE -> group.getDouble(name, 0);
      case DECIMAL ->
          new BigDecimal(new BigInteger(group.getBinary(name, 0).getBytes()), type.scale());
      case STRING, VARCHAR, CHAR, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> group.getString(name, 0);
      case BINARY -> group.getBinary(name, 0).getBytes();
      case DATE -> LocalDate.ofEpochDay(group.getInteger(name, 0));
      case TIMESTAMP ->
          group.getType().getType(name).getLogicalTypeAnnotation() == null
              ? time(NanoTime.fromBinary(group.getInt96(name, 0)))
              : Instant.EPOCH.plus(group.getLong(name, 0), ChronoUnit.MICROS);
      case ARRAY ->
          repeated(group.getGroup(name, 0), "list")
              .map(item -> value(item, "element", type.part(0)))
              .toList();
      case MAP -> map(group.getGroup(name, 0), type);
      case STRUCT -> struct(group.getGroup(name, 0), type.parts());
    };
  }

  private static Map<?, ?> map(Group group, ColumnType type) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    repeated(group, "key_value")
        .forEach(
            entry ->
                entries.put(
                    value(entry, "key", type.part(0)), value(entry, "value", type.part(1))));
    return entries;
  }

  private static Stream<Group> repeated(Group group, String name) {
    return IntStream.range(0, group.getFieldRepetitionCount(name))
        .mapToObj(at -> group.getGroup(name, at));
  }

  /** Reads the day in the JDK's old calendar, which is Julian before October 1582. */
  private static Instant time(NanoTime stored) {
    Calendar day = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    day.setTimeInMillis(Duration.ofDays(stored.getJulianDay() - 2_440_588L).toMillis());
    return LocalDate.of(
            day.get(Calendar.YEAR), day.get(Calendar.MONTH) + 1, day.get(Calendar.DAY_OF_MONTH))
        .atStartOfDay(ZoneOffset.UTC)
        .toInstant()
        .plusNanos(stored.getTimeOfDayNanos());
  }
}
