package restate.table.iceberg.schema;

import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Types;
import restate.datafile.iceberg.IcebergNames;
import restate.model.LayoutName;
import restate.model.StorageLimits;
import restate.table.StoredTable;

/** An Iceberg table as it was at one moment. */
public record IcebergDescription(TableMetadata metadata) implements StoredTable {
  public static IcebergDescription of(BaseTable table) {
    return new IcebergDescription(table.operations().current());
  }

  @Override
  public Map<String, String> columns() {
    Map<String, String> columns = new LinkedHashMap<>();
    for (Types.NestedField field : metadata.schema().columns()) {
      columns.put(IcebergNames.ofColumn(field), IcebergTypes.spell(field.type()));
    }
    return columns;
  }

  @Override
  public Map<String, String> keys() {
    return Map.of();
  }

  @Override
  public Map<String, String> properties() {
    return metadata.properties();
  }

  @Override
  public String location() {
    return metadata.location();
  }

  @Override
  public LayoutName layout() {
    return LayoutName.ICEBERG;
  }

  @Override
  public StorageLimits limits() {
    return StorageLimits.ofIceberg(IcebergTypes.required(metadata.schema()));
  }

  @Override
  public boolean hasZone(String column) {
    return IcebergNames.find(metadata.schema(), column)
        .filter(field -> field.type().equals(Types.TimestampType.withZone()))
        .isPresent();
  }

  @Override
  public Set<String> partitionSources() {
    return metadata.spec().fields().stream()
        .filter(field -> !field.transform().isVoid())
        .map(field -> String.join(".", IcebergNames.pathOf(metadata.schema(), field.sourceId())))
        .collect(toSet());
  }

  @Override
  public Optional<String> partitionTime() {
    return metadata.spec().fields().stream()
        .filter(field -> field.transform().toString().matches("hour|day|month|year"))
        .flatMap(field -> Stream.ofNullable(metadata.schema().asStruct().field(field.sourceId())))
        .map(IcebergNames::ofColumn)
        .findFirst();
  }

  @Override
  public Optional<String> whyNotWritable() {
    if (property(TableProperties.DEFAULT_FILE_FORMAT).filter("orc"::equalsIgnoreCase).isPresent()) {
      return Optional.of("its files are ORC, which restate cannot read in an Iceberg table");
    }
    if (columns().size() < metadata.schema().columns().size()) {
      return Optional.of("the names of two of its columns differ only in case or punctuation");
    }
    if (metadata.spec().fields().stream()
        .anyMatch(field -> field.transform() instanceof UnknownTransform)) {
      return Optional.of("its partition spec has a transform that restate does not know");
    }
    return property(TableProperties.ENCRYPTION_TABLE_KEY).map(key -> "its files are encrypted");
  }
}
