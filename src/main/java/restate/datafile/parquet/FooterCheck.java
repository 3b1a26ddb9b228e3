package restate.datafile.parquet;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Range;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.common.type.CalendarUtils;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import restate.datafile.Footer;
import restate.format.parquet.ParquetFooters;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PartitionKeys;

/** Tells from a footer what its file has of the table's periods, and how Hive reads it. */
record FooterCheck(ParquetMetadata footer) {
  /** The key of the metadata in which Parquet's writers name themselves. */
  static final String WRITER = "writer.model.name";

  static final String RESTATE = "restate";

  long rows() {
    return footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
  }

  boolean isOwn() {
    return RESTATE.equals(footer.getFileMetaData().getKeyValueMetaData().get(WRITER));
  }

  /** Returns {@link Footer#periods}. */
  Map<String, Long> periods() {
    String text = footer.getFileMetaData().getKeyValueMetaData().get(Footer.PERIODS);
    return text == null || !isOwn() ? Map.of() : Footer.parse(text);
  }

  /** Returns {@link Footer#periodRange}. */
  Optional<Range<String>> periodRange() {
    return chunks()
        .filter(chunk -> chunk.getPath().toDotString().equalsIgnoreCase(PartitionKeys.PROCESS_TIME))
        .filter(chunk -> !hasOnlyNulls(chunk))
        .map(chunk -> range(chunk.getStatistics()))
        .reduce(Range::span);
  }

  /** Returns true if Hive is sure to give these columns the values that restate gives them. */
  boolean isExact(List<Column> columns) {
    return areExact(footer.getFileMetaData().getSchema(), columns)
        && chunks().allMatch(this::hasSureTimes);
  }

  private Stream<ColumnChunkMetaData> chunks() {
    return footer.getBlocks().stream().flatMap(block -> block.getColumns().stream());
  }

  private static boolean hasOnlyNulls(ColumnChunkMetaData chunk) {
    return chunk.getStatistics().getNumNulls() == chunk.getValueCount();
  }

  private static Range<String> range(Statistics<?> bounds) {
    if (bounds.hasNonNullValue()
        && bounds.genericGetMin() instanceof Binary least
        && bounds.genericGetMax() instanceof Binary greatest) {
      List<String> ends = List.of(least.toStringUsingUTF8(), greatest.toStringUsingUTF8());
      return Range.encloseAll(ends);
    }
    return Range.all();
  }

  private boolean hasSureTimes(ColumnChunkMetaData chunk) {
    FileMetaData file = footer.getFileMetaData();
    PrimitiveType type = chunk.getPrimitiveType();
    Statistics<?> bounds = chunk.getStatistics();
    if (hasOnlyNulls(chunk)) {
      return true;
    } else if (type.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time) {
      return !time.isAdjustedToUTC();
    } else if (type.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation) {
      return Calendars.settlesDates(file)
          || (bounds.hasNonNullValue()
              && bounds.genericGetMin() instanceof Integer day
              && day >= CalendarUtils.SWITCHOVER_DAYS);
    }
    return type.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.INT96
        || Calendars.settlesInt96(file);
  }

  private boolean areExact(GroupType stored, List<Column> columns) {
    Map<String, ColumnType> wanted = columns.stream().collect(toMap(Column::name, Column::type));
    for (Type field : stored.getFields()) {
      ColumnType type = wanted.get(ParquetRows.lowerCase(field.getName()));
      if (type != null && !isExact(field, type)) {
        return false;
      }
    }
    return true;
  }

  private boolean isExact(Type stored, ColumnType type) {
    if (stored.isRepetition(Type.Repetition.REPEATED)) {
      return false;
    }
    if (stored.isPrimitive()) {
      // Hive cuts a text that is too long for its column, and only restate is known to write none.
      return StoredTypes.of(stored.asPrimitiveType())
              .filter(found -> StoredTypes.fits(found, type))
              .isPresent()
          && (isOwn() || !type.isText() || type.size() == 0);
    }
    GroupType group = stored.asGroupType();
    LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
    return switch (type.kind()) {
      case ARRAY ->
          logical instanceof ListLogicalTypeAnnotation
              && !ParquetFooters.repeatsItsElement(group)
              && repeatsExactly(group, type);
      case MAP -> logical instanceof MapLogicalTypeAnnotation && repeatsExactly(group, type);
      case STRUCT -> logical == null && areExact(group, type.parts());
      default -> false;
    };
  }

  private boolean repeatsExactly(GroupType listOrMap, ColumnType type) {
    Type repeated = listOrMap.getType(0);
    List<Type> parts = repeated.isPrimitive() ? List.of() : repeated.asGroupType().getFields();
    return parts.size() == type.parts().size()
        && IntStream.range(0, parts.size()).allMatch(at -> isExact(parts.get(at), type.part(at)));
  }
}
