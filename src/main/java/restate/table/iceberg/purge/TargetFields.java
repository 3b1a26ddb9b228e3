package restate.table.iceberg.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericFixed;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import restate.datafile.iceberg.IcebergNames;
import restate.model.Column;
import restate.model.Partition;
import restate.model.PartitionKey;

/**
 * Tells which fields of a table's files and metadata may have the unwanted values. A field counts
 * if it has ever had the name of their column, or if it partitions the table by such a field's
 * value.
 */
final class TargetFields {
  private static final Set<String> NULLS = Set.of("null", PartitionKey.NULL);

  private static final Pattern OF_SOFTWARE =
      Pattern.compile(
          "(restate|write|read|schema|engine|iceberg|partitions)[.-]|operation$|owner$");

  private final PurgeTarget target;
  private final Schema current;
  private final Map<Integer, String> columnsById = new HashMap<>();
  private final Map<String, String> columnsByName = new HashMap<>();
  private final Map<Integer, Type> types = new HashMap<>();

  TargetFields(Table table, PurgeTarget target) {
    this.target = target;
    this.current = table.schema();
    List<Types.NestedField> all =
        new TreeMap<>(table.schemas())
            .values().stream().flatMap(one -> one.columns().stream()).toList();
    target.columns().forEach(column -> columnsByName.put(column, column));
    all.stream()
        .filter(field -> target.columns().contains(IcebergNames.ofColumn(field)))
        .forEach(field -> columnsById.put(field.fieldId(), IcebergNames.ofColumn(field)));
    for (Types.NestedField field : all) {
      types.put(field.fieldId(), field.type());
      addName(field.fieldId(), field.name());
    }
    addMappedNames(table);
    table.specs().values().forEach(spec -> spec.fields().forEach(this::addPartitionField));
  }

  PurgeTarget target() {
    return target;
  }

  /** Returns the column whose values a field has, whether of the table or of a partition. */
  Optional<String> columnOf(int id) {
    return Optional.ofNullable(columnsById.get(id));
  }

  /** Does the same for a field of a file, whose id may be made up or forgotten. */
  Optional<String> columnOf(Types.NestedField field) {
    return columnOf(field.fieldId())
        .or(
            () ->
                field.name().equalsIgnoreCase(current.findColumnName(field.fieldId()))
                    ? Optional.empty()
                    : Optional.ofNullable(columnsByName.get(Column.usableName(field.name()))));
  }

  /** Judges a field's value, which is as Avro gives it or in Iceberg's binary form. */
  boolean isIn(int id, @Nullable Object value) {
    return value != null
        && columnOf(id).filter(column -> target.isIn(column, decode(id, value))).isPresent();
  }

  boolean isInBound(int id, @Nullable Object bound) {
    return bound != null
        && columnOf(id).filter(column -> target.isInBound(column, decode(id, bound))).isPresent();
  }

  /** Returns true if a bound may be the start of an unwanted value. */
  boolean mayBeCut(int id, Object bound) {
    return columnOf(id).filter(target::mayBeCut).isPresent()
        && decode(id, bound) instanceof String text
        && text.codePointCount(0, text.length()) == PurgeTarget.CUT_LENGTH;
  }

  /** Returns true if a folder on the path is named for an unwanted value. */
  boolean isInPath(String path) {
    return path.indexOf('=') >= 0
        && Splitter.on('/').splitToStream(path).anyMatch(this::isInFolderName);
  }

  boolean isInSummary(Snapshot snapshot) {
    String partition = SnapshotSummary.CHANGED_PARTITION_PREFIX;
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    return isInProperties(summary)
        || summary.keySet().stream()
            .anyMatch(
                key -> key.startsWith(partition) && isInPath(key.substring(partition.length())));
  }

  /** Looks at what people write into metadata: properties, comments and the names of refs. */
  boolean isInNotes(TableMetadata metadata) {
    return isInProperties(metadata.properties())
        || Stream.concat(
                metadata.refs().keySet().stream(),
                metadata.schemas().stream()
                    .flatMap(schema -> schema.columns().stream())
                    .flatMap(column -> Stream.ofNullable(column.doc())))
            .anyMatch(target::isInText);
  }

  /** Looks at all that a metadata file has itself. */
  boolean isIn(TableMetadata metadata) {
    return isInNotes(metadata)
        || metadata.snapshots().stream().anyMatch(this::isInSummary)
        || metadata.statisticsFiles().stream()
            .flatMap(file -> file.blobMetadata().stream())
            .anyMatch(blob -> target.isInText(String.join(" ", blob.properties().values())));
  }

  /** Numbers, and what the software writes about itself, may equal a value by chance. */
  private boolean isInProperties(Map<String, String> properties) {
    return properties.entrySet().stream()
        .filter(entry -> !OF_SOFTWARE.matcher(entry.getKey()).lookingAt())
        .map(Map.Entry::getValue)
        .anyMatch(text -> !text.matches("[0-9]*") && target.isInText(text));
  }

  private boolean isInFolderName(String name) {
    int equals = name.indexOf('=');
    String value = name.substring(equals + 1);
    return equals > 0
        && !NULLS.contains(value)
        && Partition.readings(name.substring(0, equals))
            .flatMap(key -> Stream.ofNullable(columnsByName.get(Column.usableName(key))))
            .anyMatch(
                column -> Partition.readings(value).anyMatch(text -> target.isIn(column, text)));
  }

  private Object decode(int id, Object value) {
    Object bytes = value instanceof GenericFixed fixed ? ByteBuffer.wrap(fixed.bytes()) : value;
    Type type = types.get(id);
    Object plain =
        bytes instanceof ByteBuffer buffer && type != null && type.isPrimitiveType()
            ? Conversions.fromByteBuffer(type, buffer)
            : bytes;
    return plain instanceof CharSequence ? plain.toString() : plain;
  }

  private void addName(int id, String name) {
    columnOf(id).ifPresent(column -> columnsByName.putIfAbsent(Column.usableName(name), column));
  }

  private void addMappedNames(Table table) {
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      for (MappedField field : NameMappingParser.fromJson(mapping).asMappedFields().fields()) {
        if (field.id() != null) {
          field.names().forEach(name -> addName(field.id(), name));
        }
      }
    }
  }

  private void addPartitionField(PartitionField field) {
    String column = columnsById.get(field.sourceId());
    if (column != null && field.transform().isIdentity()) {
      columnsById.put(field.fieldId(), column);
      types.put(field.fieldId(), requireNonNull(types.get(field.sourceId())));
      addName(field.fieldId(), field.name());
    }
  }
}
