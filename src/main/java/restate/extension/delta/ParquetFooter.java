package restate.extension.delta;

import com.google.common.collect.Maps;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import restate.format.parquet.ParquetFooters;
import restate.storage.FileEntry;

/**
 * The schema and statistics in a Parquet file's footer. Delta Kernel's own reader is not used,
 * because it fails on Hive's older timestamps and does not return the schema.
 *
 * @param shiftedBy the zone from which Hive converted the timestamps, unless that is UTC
 */
record ParquetFooter(StructType schema, DataFileStatistics statistics, Optional<String> shiftedBy) {
  /**
   * Delta's default. Statistics of more columns or longer strings would make the log slow to read.
   */
  private static final int MOST_COLUMNS = 32;

  private static final int LONGEST_TEXT = 64;

  /**
   * Reads the footer. Like Delta's readers, it omits a column that is also a partition key. If the
   * file cannot be in a Delta table, an {@link IllegalArgumentException} says why.
   */
  static ParquetFooter read(FileEntry file, List<String> keys) {
    return of(ParquetFooters.read(file), keys);
  }

  static ParquetFooter of(ParquetMetadata footer, List<String> keys) {
    StructType schema =
        new StructType(
            DeltaSchemas.of(footer.getFileMetaData().getSchema()).fields().stream()
                .filter(field -> keys.stream().noneMatch(field.getName()::equalsIgnoreCase))
                .toList());
    boolean converted =
        footer.getFileMetaData().getSchema().getColumns().stream()
            .map(column -> column.getPrimitiveType().getPrimitiveTypeName())
            .anyMatch(PrimitiveType.PrimitiveTypeName.INT96::equals);
    return new ParquetFooter(
        schema,
        statistics(footer.getBlocks(), schema),
        Optional.ofNullable(footer.getFileMetaData().getKeyValueMetaData().get("writer.time.zone"))
            .filter(zone -> converted && !zone.matches("(Etc/)?(UTC|UCT|GMT|Universal|Zulu)|Z")));
  }

  /** Returns this footer with least and greatest values for one column only. */
  ParquetFooter withBoundsOf(String name) {
    Column column = new Column(name);
    return new ParquetFooter(
        schema,
        new DataFileStatistics(
            statistics.getNumRecords(),
            Map.copyOf(Maps.filterKeys(statistics.getMinValues(), column::equals)),
            Map.copyOf(Maps.filterKeys(statistics.getMaxValues(), column::equals)),
            statistics.getNullCount(),
            Optional.empty()),
        shiftedBy);
  }

  DeltaFile describe(String path, Map<String, String> keys, FileEntry file) {
    return new DeltaFile(
        path,
        keys,
        file.size(),
        file.modified(),
        statistics.getNumRecords(),
        Optional.of(statistics));
  }

  private static DataFileStatistics statistics(List<BlockMetaData> blocks, StructType schema) {
    Map<List<String>, List<ColumnChunkMetaData>> chunks = new LinkedHashMap<>();
    for (BlockMetaData block : blocks) {
      for (ColumnChunkMetaData chunk : block.getColumns()) {
        chunks.computeIfAbsent(chunk.getPath().toList(), path -> new ArrayList<>()).add(chunk);
      }
    }
    Map<Column, Literal> least = new HashMap<>();
    Map<Column, Literal> greatest = new HashMap<>();
    Map<Column, Long> nulls = new HashMap<>();
    chunks.forEach(
        (path, parts) -> {
          Optional<DataType> type = type(schema, path);
          if (type.isEmpty()
              || nulls.size() >= MOST_COLUMNS
              || !parts.stream().allMatch(ParquetFooter::isCounted)) {
            return;
          }
          Column column = new Column(path.toArray(String[]::new));
          Statistics<?> all = parts.get(0).getStatistics().copy();
          parts.stream().skip(1).forEach(part -> all.mergeStatistics(part.getStatistics()));
          nulls.put(column, all.getNumNulls());
          if (all.hasNonNullValue() && parts.stream().allMatch(ParquetFooter::isBounded)) {
            Optional<Literal> min = literal(type.get(), all.type(), all.genericGetMin());
            Optional<Literal> max = literal(type.get(), all.type(), all.genericGetMax());
            if (min.isPresent() && max.isPresent()) {
              least.put(column, min.get());
              greatest.put(column, max.get());
            }
          }
        });
    return new DataFileStatistics(
        blocks.stream().mapToLong(BlockMetaData::getRowCount).sum(),
        least,
        greatest,
        nulls,
        Optional.empty());
  }

  private static boolean isCounted(ColumnChunkMetaData chunk) {
    return chunk.getStatistics() != null && chunk.getStatistics().isNumNullsSet();
  }

  private static boolean isBounded(ColumnChunkMetaData chunk) {
    return chunk.getStatistics().hasNonNullValue()
        || chunk.getStatistics().getNumNulls() == chunk.getValueCount();
  }

  /** Returns the type of the leaf column at this path, or empty if it is in an array or a map. */
  private static Optional<DataType> type(DataType type, List<String> path) {
    if (path.isEmpty()) {
      return Optional.of(type).filter(leaf -> !leaf.isNested());
    }
    return type instanceof StructType struct && struct.indexOf(path.get(0)) >= 0
        ? type(struct.get(path.get(0)).getDataType(), path.subList(1, path.size()))
        : Optional.empty();
  }

  /**
   * Converts a minimum or maximum to a literal. A float gets none, because Parquet's bounds leave
   * out NaN, which readers treat as the greatest value.
   */
  private static Optional<Literal> literal(DataType type, PrimitiveType stored, Object value) {
    if (type instanceof DecimalType decimal) {
      BigInteger unscaled =
          value instanceof Binary bytes
              ? new BigInteger(bytes.getBytes())
              : BigInteger.valueOf(((Number) value).longValue());
      return Optional.of(
          Literal.ofDecimal(
              new BigDecimal(unscaled, decimal.getScale()),
              decimal.getPrecision(),
              decimal.getScale()));
    }
    if (value instanceof Binary bytes) {
      // Readers disagree on how characters from U+D800 upwards sort.
      return Optional.of(bytes.toStringUsingUTF8())
          .filter(
              text ->
                  type.toString().equals("string")
                      && text.length() <= LONGEST_TEXT
                      && text.chars().allMatch(c -> c < 0xD800))
          .map(Literal::ofString);
    }
    if (!(value instanceof Integer || value instanceof Long)) {
      return Optional.empty();
    }
    long number = ((Number) value).longValue();
    return Optional.ofNullable(
        switch (type.toString()) {
          case "byte" -> Literal.ofByte((byte) number);
          case "short" -> Literal.ofShort((short) number);
          case "integer" -> Literal.ofInt((int) number);
          case "long" -> Literal.ofLong(number);
          case "date" -> Literal.ofDate((int) number);
          case "timestamp" -> Literal.ofTimestamp(micros(number, stored));
          case "timestamp_ntz" -> Literal.ofTimestampNtz(micros(number, stored));
          default -> null;
        });
  }

  private static long micros(long number, PrimitiveType stored) {
    return stored.getLogicalTypeAnnotation().toString().contains("MILLIS")
        ? number * 1_000
        : number;
  }
}
