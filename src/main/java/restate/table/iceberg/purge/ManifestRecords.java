package restate.table.iceberg.purge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads manifests and manifest lists as plain Avro. Iceberg's own reader passes over the entries of
 * removed files, which keep their bounds, and needs the list that names a manifest.
 */
record ManifestRecords(TargetFields fields) {
  private static final int DELETED = 2;

  /**
   * One entry of a manifest.
   *
   * @param snapshot the one that added or removed the file, unless it is the manifest's own
   * @param isNamed whether its path or its partition has an unwanted value
   * @param isBounded whether one of its bounds is an unwanted value
   * @param isCut whether one of its bounds may be the start of one
   */
  record FileRecord(
      String path,
      boolean isRemoved,
      @Nullable Long snapshot,
      boolean isNamed,
      boolean isBounded,
      boolean isCut) {}

  static DataFileStream<GenericRecord> open(InputFile file) throws IOException {
    InputStream in = file.newStream();
    try {
      return new DataFileStream<>(new BufferedInputStream(in), new GenericDatumReader<>());
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  List<FileRecord> read(InputFile manifest) {
    try (DataFileStream<GenericRecord> entries = open(manifest)) {
      return Streams.stream(entries.iterator()).map(this::describe).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  FileRecord describe(GenericRecord entry) {
    GenericRecord file = (GenericRecord) entry.get("data_file");
    String path = file.get("file_path").toString();
    GenericRecord partition = (GenericRecord) field(file, "partition");
    boolean isNamed =
        fields.isInPath(path)
            || fields.isInPath(Objects.toString(field(file, "referenced_data_file"), ""))
            || (partition != null && isIn(partition));
    List<GenericRecord> bounds =
        Stream.of("lower_bounds", "upper_bounds")
            .flatMap(name -> records(file, name).stream())
            .toList();
    boolean isBounded =
        bounds.stream()
            .anyMatch(
                bound -> isInBound((Integer) bound.get("key"), (ByteBuffer) bound.get("value")));
    boolean isCut =
        bounds.stream()
            .anyMatch(bound -> fields.mayBeCut((Integer) bound.get("key"), bound.get("value")));
    return new FileRecord(
        path,
        entry.get("status").equals(DELETED),
        (Long) entry.get("snapshot_id"),
        isNamed,
        isBounded,
        isCut);
  }

  /**
   * Returns true if an entry of a manifest list has an unwanted value as a bound of its partitions.
   */
  boolean isInListEntry(GenericRecord manifest, Table table) {
    PartitionSpec spec = table.specs().get((Integer) manifest.get("partition_spec_id"));
    List<PartitionField> keys = spec == null ? List.of() : spec.fields();
    return Streams.zip(
            keys.stream(),
            records(manifest, "partitions").stream(),
            (key, summary) ->
                fields.isIn(key.fieldId(), field(summary, "lower_bound"))
                    || fields.isIn(key.fieldId(), field(summary, "upper_bound")))
        .anyMatch(found -> found);
  }

  private boolean isIn(GenericRecord partition) {
    return partition.getSchema().getFields().stream()
        .anyMatch(
            key ->
                key.getObjectProp(AvroSchemaUtil.FIELD_ID_PROP) instanceof Integer id
                    && fields.isIn(id, partition.get(key.pos())));
  }

  private boolean isInBound(int id, ByteBuffer bound) {
    return id == MetadataColumns.DELETE_FILE_PATH.fieldId()
        ? fields.isInPath(UTF_8.decode(bound.duplicate()).toString())
        : fields.isInBound(id, bound);
  }

  private static List<GenericRecord> records(GenericRecord owner, String name) {
    return field(owner, name) instanceof List<?> all
        ? Lists.transform(all, GenericRecord.class::cast)
        : List.of();
  }

  private static @Nullable Object field(GenericRecord owner, String name) {
    return owner.hasField(name) ? owner.get(name) : null;
  }
}
