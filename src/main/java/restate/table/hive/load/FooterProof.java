package restate.table.hive.load;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.datafile.orc.OrcFooters;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.Partition;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Workers;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.ScanPlan;

/**
 * Proves the row counts of ORC partitions without a job on the server. Hive names the partitions
 * and folders that a query would read, and the footers of the files in those folders give the
 * counts. That is also all that a {@code count(*)} reads of an ORC file. Hive's statistics, which
 * the server took from the files itself, must agree with the total.
 *
 * @param shared a folder that the server has been shown to see as restate does
 */
record FooterProof(HiveTable table, Location shared) {
  private static final Logger LOG = LoggerFactory.getLogger(FooterProof.class);

  /**
   * Returns true if the periods have exactly these counts. If it is false, Hive must count them.
   */
  boolean confirms(List<String> periods, Map<Partition, Long> wanted) {
    if (wanted.isEmpty() || !applies()) {
      return false;
    }
    try {
      ScanPlan plan = table.queries().plan(table.sql(), periods);
      return plan.folders().keySet().equals(wanted.keySet())
          && plan.rows() == wanted.values().stream().mapToLong(Long::longValue).sum()
          && !Workers.map(
                  plan.folders().entrySet(),
                  folder ->
                      rowsIn(folder.getValue())
                          .equals(Optional.ofNullable(wanted.get(folder.getKey()))))
              .contains(false);
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_FAILED) {
        throw e;
      }
      LOG.debug("Hive gives no plan", e);
      return false;
    }
  }

  private boolean applies() {
    return table.schema().layout().isPartitionedByPeriod()
        && table
            .stored()
            .filter(
                found ->
                    found.whyNotDirect().isEmpty()
                        && Folders.onSameStore(shared, found.location()).isPresent())
            .isPresent();
  }

  /** Returns empty if restate cannot read the folder, or cannot tell which files Hive reads. */
  private Optional<Long> rowsIn(String folder) {
    try {
      List<FileEntry> files =
          Folders.onSameStore(shared, folder).stream()
              .flatMap(found -> found.list().stream())
              .filter(file -> !file.name().matches("\\..*\\.crc"))
              .toList();
      return files.stream().anyMatch(file -> file.isFolder() || file.name().matches("(?s)[._].*"))
          ? Optional.empty()
          : Optional.of(files.stream().mapToLong(OrcFooters::rows).sum());
    } catch (RuntimeException e) {
      LOG.debug("The footers in {} cannot be read", folder, e);
      return Optional.empty();
    }
  }
}
