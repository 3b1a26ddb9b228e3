package restate.extension.delta;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.ColumnType;
import restate.model.Partition;
import restate.storage.FileEntry;
import restate.storage.Location;

/** Writes a Delta log over a folder of Parquet files. It reads their footers, and changes none. */
final class DeltaConvert {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaConvert.class);
  private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";

  private final Location folder;
  private final Map<String, ColumnType> types;
  private final Set<String> zones = new TreeSet<>();
  private StructType schema = new StructType();

  /**
   * What the Delta table has, or would have after a dry run.
   *
   * @param converted false if the folder already had a log
   */
  record Result(
      String location,
      boolean dryRun,
      boolean converted,
      long files,
      long rows,
      List<String> partitionKeys,
      List<String> columns) {}

  private DeltaConvert(Location folder, Map<String, ColumnType> types) {
    this.folder = folder;
    this.types = types;
  }

  /** Converts the folder. A partition key that is not in {@code types} is a string. */
  static Result perform(
      Location folder, Map<String, ColumnType> types, boolean dryRun, Instant now) {
    DeltaLog log = new DeltaLog(folder);
    if (log.version() >= 0) {
      List<DeltaFile> files = log.files();
      List<String> columns = log.schema().orElseThrow().fieldNames();
      return new Result(
          folder.toString(), dryRun, false, files.size(), rows(files), log.keys(), columns);
    }
    DeltaConvert convert = new DeltaConvert(folder, types);
    List<DeltaFile> files = convert.read();
    List<String> keys = List.copyOf(files.get(0).keys().keySet());
    StructType schema = convert.withKeys(keys);
    if (!convert.zones.isEmpty()) {
      LOG.warn(
          "Hive wrote timestamps here in {}, and Delta's readers will see them shifted to UTC.",
          Wording.some(convert.zones));
    }
    if (!dryRun) {
      Map<String, String> properties = BoundedColumns.ofFiles(files, convert.schema);
      log.commit(
          new DeltaLog.Commit(schema, keys, properties, Optional.empty(), files, Set.of(), now));
    }
    return new Result(
        folder.toString(), dryRun, true, files.size(), rows(files), keys, schema.fieldNames());
  }

  private List<DeltaFile> read() {
    ParallelLister lister = new ParallelLister(folder);
    Map<String, FileEntry> found =
        Maps.filterValues(lister.committedFiles(), file -> file.size() > 0);
    if (found.isEmpty()) {
      throw new Failure(
          ErrorCode.USAGE,
          "There are no committed files in " + Wording.printable(folder.toString()) + ".");
    }
    if (found.keySet().stream().anyMatch(DeltaFile::isOwn)) {
      throw new Failure(
          ErrorCode.USAGE,
          folder
              + " is a copy of restate's that has lost its log, and has files of replaced rows too.\nBuild it anew: restate delta sync");
    }
    List<String> keys = List.copyOf(keys(found.keySet().iterator().next()).keySet());
    return lister.map(found.entrySet(), file -> describe(file.getKey(), file.getValue(), keys));
  }

  private DeltaFile describe(String path, FileEntry file, List<String> keys) {
    try {
      Map<String, String> values = keys(path);
      if (!List.copyOf(values.keySet()).equals(keys)) {
        throw new IllegalArgumentException(
            "its partition keys are " + values.keySet() + ", and those of other files " + keys);
      }
      ParquetFooter footer = ParquetFooter.read(file, keys);
      note(footer);
      return footer.describe(path, values, file);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw refusal(path, e);
    }
  }

  private synchronized void note(ParquetFooter footer) {
    footer.shiftedBy().ifPresent(zones::add);
    if (!footer.schema().equals(schema)) {
      schema = DeltaSchemas.merge(schema, footer.schema());
    }
  }

  private StructType withKeys(List<String> keys) {
    if (!keys.containsAll(types.keySet())) {
      throw new Failure(
          ErrorCode.USAGE,
          "--key names "
              + Wording.some(types.keySet())
              + ", and the folder's keys are "
              + Wording.printable(keys.toString())
              + ".");
    }
    StructType all = schema;
    for (String key : keys) {
      ColumnType type = types.getOrDefault(key, ColumnType.STRING);
      all = all.add(key, DeltaSchemas.of(type, TimestampType.TIMESTAMP));
    }
    return all;
  }

  private Map<String, String> keys(String path) {
    Map<String, String> keys = new LinkedHashMap<>();
    List<String> parts = Splitter.on('/').splitToList(path);
    for (String part : parts.subList(0, parts.size() - 1)) {
      int sign = part.indexOf('=');
      if (sign < 1) {
        throw refusal(
            path,
            new IllegalArgumentException(
                "the folder " + Wording.quoted(part) + " is not named key=value"));
      }
      String key = Partition.unescape(part.substring(0, sign));
      String value = Partition.unescape(part.substring(sign + 1));

      ColumnType type = types.getOrDefault(key, ColumnType.STRING);
      keys.put(key, value.equals(NULL_VALUE) ? "" : checked(path, value, type));
    }
    return keys;
  }

  private String checked(String path, String value, ColumnType type) {
    try {
      return switch (type.kind()) {
        case STRING -> value;
        case INT -> "" + Integer.parseInt(value);
        case BIGINT -> "" + Long.parseLong(value);
        case DATE -> LocalDate.parse(value).toString();
        default ->
            throw new Failure(
                ErrorCode.USAGE,
                "A partition key is a string, an int, a bigint or a date, and cannot be "
                    + type
                    + ".");
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw refusal(
          path, new IllegalArgumentException(Wording.quoted(value) + " is no " + type, e));
    }
  }

  private Failure refusal(String path, RuntimeException cause) {
    return new Failure(
        ErrorCode.INPUT_REFUSED,
        Wording.printable("Cannot convert " + folder.child(path) + ": " + cause.getMessage())
            + "\nNo log was written. Mend that file or move it away, and convert again.",
        cause);
  }

  private static long rows(List<DeltaFile> files) {
    return files.stream().mapToLong(file -> Math.max(file.rows(), 0)).sum();
  }
}
