package restate.testing;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;
import restate.config.CatalogSettings;
import restate.model.PeriodHour;
import restate.model.TableName;
import restate.storage.HadoopStorage;
import restate.table.iceberg.catalog.CatalogCalls;
import restate.table.iceberg.catalog.CatalogSession;
import restate.table.iceberg.catalog.ConfiguredConnector;
import restate.table.iceberg.schema.IcebergTypes;
import restate.testing.memory.MemoryCatalog;
import restate.testing.memory.MemoryData;

/**
 * A site's Iceberg catalog as another engine sees it. Rows are read by Iceberg's own reader, which
 * shares no code with restate's scans.
 */
public final class IcebergSite implements AutoCloseable {
  private final CatalogSession session;

  IcebergSite(CatalogSettings settings) {
    this.session =
        new CatalogSession(
            new ConfiguredConnector(
                settings, new HadoopStorage(() -> {}), () -> {}, new CatalogCalls()));
  }

  /** Returns the table as it is now. It can be changed until this is closed. */
  public Table table(String name) {
    return session.require(TableName.parse(name));
  }

  public boolean has(String name) {
    return session.load(TableName.parse(name)).isPresent();
  }

  public CatalogSession session() {
    return session;
  }

  public static List<Record> records(IcebergGenerics.ScanBuilder scan) {
    return TestFiles.unchecked(
        () -> {
          try (CloseableIterable<Record> records = scan.build()) {
            return Lists.newArrayList(records);
          }
        });
  }

  public static List<FileScanTask> files(Table table) {
    return TestFiles.unchecked(
        () -> {
          try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            return Lists.newArrayList(tasks);
          }
        });
  }

  List<String> partitions(String name) {
    return files(table(name)).stream()
        .map(task -> task.spec().partitionToPath(task.partition()))
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns a copy of those of these tables that exist. */
  MemoryCatalog copy(List<String> names) {
    MemoryCatalog memory = new MemoryCatalog();
    for (String name : names.stream().filter(this::has).toList()) {
      Table table = table(name);
      MemoryData data = new MemoryData(IcebergTypes.columns(table.schema()), List.of());
      List<List<Object>> rows =
          Lists.transform(records(IcebergGenerics.read(table)), IcebergSite::values);
      data.insert(new PeriodHour(List.of("")), rows);
      memory.tables().put(TableName.parse(name), data);
    }
    return memory;
  }

  @Override
  public void close() {
    session.close();
  }

  private static List<Object> values(Record record) {
    return IntStream.range(0, record.size()).mapToObj(at -> plain(record.get(at))).toList();
  }

  private static Object plain(Object value) {
    if (value instanceof Record struct) {
      Map<String, Object> fields = new LinkedHashMap<>();
      struct
          .struct()
          .fields()
          .forEach(one -> fields.put(one.name(), plain(struct.getField(one.name()))));
      return fields;
    } else if (value instanceof List<?> list) {
      return Lists.transform(list, IcebergSite::plain);
    } else if (value instanceof Map<?, ?> map) {
      return Maps.transformValues(map, IcebergSite::plain);
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC);
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    }
    return value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : value;
  }
}
