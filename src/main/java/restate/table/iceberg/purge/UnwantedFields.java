package restate.table.iceberg.purge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericFixed;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import restate.model.PartitionKey;

/**
 * Tells which fields of a table's files and metadata may have the unwanted values. A field counts
 * if it has ever had the name of their column, or if it partitions the table by such a field's
 * value.
 */
final class UnwantedFields {
  private static final Set<String> NULLS = Set.of("null", PartitionKey.NULL);

  private final Unwanted unwanted;
  private final Schema current;
  private final Map<Integer, String> columnsById = new HashMap<>();
  private final Map<String, String> columnsByName = new HashMap<>();
  private final Map<Integer, Type> types = new HashMap<>();

  UnwantedFields(Table table, Unwanted unwanted) {
    this.unwanted = unwanted;
    this.current = table.schema();
    List<Types.NestedField> all =
        new TreeMap<>(table.schemas())
            .values().stream().flatMap(one -> one.columns().stream()).toList();
    unwanted.columns().forEach(column -> columnsByName.put(column, column));
    all.stream()
        .filter(field -> unwanted.columns().contains(lower(field.name())))
        .forEach(field -> columnsById.put(field.fieldId(), lower(field.name())));
    for (Types.NestedField field : all) {
      types.put(field.fieldId(), field.type());
      addName(field.fieldId(), field.name());
    }
    addMappedNames(table);
    table.specs().values().forEach(spec -> spec.fields().forEach(this::addPartitionField));
  }

  Unwanted unwanted() {
    return unwanted;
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
                    : Optional.ofNullable(columnsByName.get(lower(field.name()))));
  }

  /** Judges a field's value, which is as Avro gives it or in Iceberg's binary form. */
  boolean isIn(int id, @Nullable Object value) {
    return value != null
        && columnOf(id).filter(column -> unwanted.isIn(column, decode(id, value))).isPresent();
  }

  boolean isInBound(int id, @Nullable Object bound) {
    return bound != null
        && columnOf(id).filter(column -> unwanted.isInBound(column, decode(id, bound))).isPresent();
  }

  /** Returns true if a folder on the path is named for an unwanted value. */
  boolean isInPath(String path) {
    return path.indexOf('=') >= 0
        && Splitter.on('/').splitToStream(path).anyMatch(this::isInFolderName);
  }

  /** Counts and restate's own entries are passed over, since a number may equal an id by chance. */
  boolean isInSummary(Snapshot snapshot) {
    String partition = SnapshotSummary.CHANGED_PARTITION_PREFIX;
    return requireNonNullElse(snapshot.summary(), Map.<String, String>of()).entrySet().stream()
        .filter(entry -> !entry.getKey().startsWith("restate."))
        .anyMatch(
            entry ->
                entry.getKey().startsWith(partition)
                    ? isInPath(entry.getKey().substring(partition.length()))
                    : !entry.getValue().matches("[0-9]*") && unwanted.isInText(entry.getValue()));
  }

  /** Iceberg writes a space as a plus, and Hive leaves a plus as it is. */
  private boolean isInFolderName(String name) {
    int equals = name.indexOf('=');
    String column = equals < 0 ? null : columnsByName.get(lower(name.substring(0, equals)));
    String value = name.substring(equals + 1);
    return column != null
        && !NULLS.contains(value)
        && Stream.of(value, value.replace("+", "%20"))
            .map(UnwantedFields::unescape)
            .anyMatch(text -> unwanted.isIn(column, text));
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
    columnOf(id).ifPresent(column -> columnsByName.putIfAbsent(lower(name), column));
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

  private static String unescape(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEscaped) {
      return text;
    }
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
