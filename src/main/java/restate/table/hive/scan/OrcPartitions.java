package restate.table.hive.scan;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.datafile.orc.OrcRows;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.model.Column;
import restate.model.Partition;
import restate.model.RowSink;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Workers;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.ScanPlan;
import restate.table.hive.sql.TableSql;

/**
 * The ORC files that a query of some periods would read, found without a job on the server. Hive
 * names the partitions and their folders. Its statistics, which the server took from the files
 * itself, must have as many rows as the footers that restate sees.
 */
public final class OrcPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(OrcPartitions.class);

  private final List<Part> files;
  private final Set<Partition> partitions;

  private record Part(Partition partition, FileEntry entry, OrcRows.Footer footer) {}

  private OrcPartitions(Set<Partition> partitions, List<Part> files) {
    this.partitions = partitions;
    this.files = files;
  }

  /**
   * Returns empty if the table is of another kind, or if restate cannot tell which files Hive
   * reads. Only the server can then count or read the rows.
   *
   * @param shared a folder on the store that the server and restate share
   */
  public static Optional<OrcPartitions> find(
      HiveTable table, TableSql sql, Collection<String> periods, Location shared) {
    if (!hasPlainFiles(table)
        || !sql.name().equals(table.settings().name())
        || table.location().flatMap(uri -> Folders.onSameStore(shared, uri)).isEmpty()) {
      return Optional.empty();
    }
    ScanPlan plan;
    try {
      plan = table.queries().plan(sql, periods);
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_FAILED) {
        throw e;
      }
      LOG.debug("Hive gives no plan", e);
      return Optional.empty();
    }
    return list(plan, shared)
        .filter(
            files -> files.stream().mapToLong(file -> file.footer().rows()).sum() == plan.rows())
        .map(files -> new OrcPartitions(plan.folders().keySet(), files));
  }

  /** Returns true if each partition has one period's rows, in ORC files that any reader can use. */
  public static boolean hasPlainFiles(HiveTable table) {
    return !table.isAcid()
        && table.stored().filter(found -> found.whyNotDirect().isEmpty()).isPresent();
  }

  /** Returns the rows of each partition. A {@code count(*)} reads no more than these footers. */
  public Map<Partition, Long> counts() {
    Map<Partition, Long> counts = new HashMap<>(Maps.toMap(partitions, any -> 0L));
    files.forEach(file -> counts.merge(file.partition(), file.footer().rows(), Long::sum));
    return counts;
  }

  /**
   * Returns true unless Hive would convert a file's values, or match its columns in another way.
   */
  boolean areStoredAs(List<Column> columns) {
    return files.stream()
        .map(Part::footer)
        .filter(footer -> footer.rows() > 0)
        .allMatch(footer -> footer.isStartOf(columns) && !footer.hasAmbiguousDates());
  }

  /** Passes on the rows, which must be {@link #areStoredAs stored as} these columns. */
  void read(List<Column> columns, Function<Partition, RowSink> sinks) {
    for (Part file : files) {
      Pause.checkInterrupted();
      try {
        if (file.footer().rows() > 0) {
          OrcRows.read(
              file.entry(), columns, file.partition().start(), sinks.apply(file.partition()));
        }
      } catch (Failure e) {
        // A damaged file is the same fault, whether restate or the server comes upon it.
        throw e.code() == ErrorCode.STORAGE_FAILED
            ? new Failure(ErrorCode.HIVE_FAILED, e.getMessage(), e)
            : e;
      }
    }
  }

  private static Optional<List<Part>> list(ScanPlan plan, Location shared) {
    try {
      List<List<Part>> found =
          Workers.map(
              new TreeMap<>(plan.folders()).entrySet(),
              at -> list(at.getKey(), Folders.onSameStore(shared, at.getValue()).orElseThrow()));
      return Optional.of(found.stream().flatMap(List::stream).toList());
    } catch (RuntimeException e) {
      LOG.debug("The table's files cannot be read", e);
      return Optional.empty();
    }
  }

  private static List<Part> list(Partition partition, Location folder) {
    List<FileEntry> entries =
        folder.list().stream().filter(file -> !file.name().matches("\\..*\\.crc")).toList();
    checkState(
        entries.stream().noneMatch(file -> file.isFolder() || file.name().matches("(?s)[._].*")),
        "Hive may or may not read all of %s",
        folder);
    return entries.stream().map(file -> new Part(partition, file, OrcRows.footer(file))).toList();
  }
}
