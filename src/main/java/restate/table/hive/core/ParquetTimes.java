package restate.table.hive.core;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.format.parquet.ParquetFooters;
import restate.model.Partition;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.TableSchema;
import restate.table.files.PartitionFolders;
import restate.table.hive.client.TableDescription;

/**
 * Chooses how a Parquet table stores times, until its {@link TableDescription#TIMES} property says.
 * In any doubt the choice is INT96, which every Hive reads and which loses no digit.
 *
 * @param schema the table's schema, which the table itself does not give while it is being chosen
 */
record ParquetTimes(HiveTable table, TableSchema schema) {
  private static final Logger LOG = LoggerFactory.getLogger(ParquetTimes.class);
  private static final int PARTITIONS_SAMPLED = 50;
  private static final int FILES_OF_A_PARTITION = 4;

  /** Returns true for INT64 microseconds. The description is empty for a table not yet created. */
  boolean areMicroseconds(Optional<TableDescription> stored) {
    if (stored.flatMap(found -> found.property(TableDescription.TIMES)).isPresent()) {
      return schema.shape().limits().microseconds();
    }
    if (table.isOffline()) {
      return true;
    }
    ParquetWrites server = new ParquetWrites(table.session());
    return server.knowsMicroseconds()
        && stored.map(this::hasOnlyMicroseconds).orElse(true)
        && (table.writesOwnFiles(schema.layout()) || server.mayWriteMicroseconds());
  }

  private boolean hasOnlyMicroseconds(TableDescription stored) {
    List<Partition> partitions = table.catalog().partitions(table.settings().name(), "");
    try {
      return partitions.isEmpty()
          || folders(stored.location())
              .filter(
                  folders ->
                      spread(partitions, PARTITIONS_SAMPLED)
                          .map(folders::folderOf)
                          .allMatch(ParquetTimes::hasOnlyMicroseconds))
              .isPresent();
    } catch (Failure | IllegalArgumentException e) {
      LOG.debug("The table's files cannot be read", e);
      return false;
    }
  }

  /** On the staged route, restate opens no other store than that of its staging folder. */
  private Optional<PartitionFolders> folders(String location) {
    Optional<Location> root =
        table.writesOwnFiles(schema.layout())
            ? Optional.of(table.open(location))
            : Folders.onSameStore(table.access().folders().staging(), location);
    return root.map(
        folder ->
            new PartitionFolders(
                folder, schema.shape().keys(), schema.layout().isPartitionedByPeriod()));
  }

  /** A partition without its usual folder may have its files anywhere. */
  private static boolean hasOnlyMicroseconds(Location folder) {
    List<FileEntry> files =
        folder.list().stream()
            .filter(file -> !file.name().matches("(?s)[._].*"))
            .filter(file -> file.isFolder() || file.size() > 0)
            .toList();
    return folder.exists()
        && spread(files, FILES_OF_A_PARTITION)
            .allMatch(file -> !file.isFolder() && !hasFinerTimes(file));
  }

  private static boolean hasFinerTimes(FileEntry file) {
    return ParquetFooters.read(file).getFileMetaData().getSchema().getColumns().stream()
        .map(ColumnDescriptor::getPrimitiveType)
        .anyMatch(
            type ->
                type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96
                    || (type.getLogicalTypeAnnotation()
                            instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time
                        && time.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS));
  }

  /** Returns at most so many items, evenly spread from the first to the last. */
  private static <T> Stream<T> spread(List<T> items, int most) {
    return items.size() <= most
        ? items.stream()
        : LongStream.range(0, most)
            .mapToObj(at -> items.get((int) (at * (items.size() - 1) / (most - 1))));
  }
}
