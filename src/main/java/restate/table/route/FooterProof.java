package restate.table.route;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Ledger;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.stage.OrcFooters;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Workers;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.ScanPlan;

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

  /** The rows in a folder's files, and the time of the newest in milliseconds. */
  private record Contents(long rows, long modified) {}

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
                      contentsOf(folder.getValue())
                          .map(Contents::rows)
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

  /**
   * Returns the periods whose data files have the recorded counts, and are no newer than the commit
   * of their version. Returns empty if restate cannot see the files.
   */
  Optional<Set<ProcessTime>> untouched(List<PeriodReplacement> replacements, Ledger ledger) {
    if (!applies()) {
      return Optional.empty();
    }
    Map<Partition, String> folders =
        table.queries().plan(table.sql(), PeriodReplacement.periods(replacements)).folders();
    Map<Partition, Contents> found = new HashMap<>();
    Workers.map(folders.entrySet(), at -> Map.entry(at.getKey(), contentsOf(at.getValue())))
        .forEach(at -> at.getValue().ifPresent(contents -> found.put(at.getKey(), contents)));
    Set<ProcessTime> untouched = new TreeSet<>();
    for (PeriodReplacement one : replacements) {
      if (!found.keySet().containsAll(one.existing())) {
        return Optional.empty();
      }
      long committed = ledger.scans().committedAt(one.request().period()).toEpochMilli();
      if (Maps.filterKeys(found, key -> one.existing().contains(key)).entrySet().stream()
          .allMatch(
              at ->
                  at.getValue().rows() == one.before().getOrDefault(at.getKey(), 0L)
                      && at.getValue().modified() <= committed)) {
        untouched.add(one.request().period());
      }
    }
    return Optional.of(untouched);
  }

  private boolean applies() {
    return table.layout().isPartitionedByPeriod()
        && table
            .description()
            .filter(
                found ->
                    found.whyNotDirect().isEmpty()
                        && Folders.onSameStore(shared, found.location()).isPresent())
            .isPresent();
  }

  /** Returns empty if restate cannot read the folder, or cannot tell which files Hive reads. */
  private Optional<Contents> contentsOf(String folder) {
    try {
      List<FileEntry> files =
          Folders.onSameStore(shared, folder).stream()
              .flatMap(found -> found.list().stream())
              .filter(file -> !file.name().matches("\\..*\\.crc"))
              .toList();
      return files.stream().anyMatch(file -> file.isFolder() || file.name().matches("(?s)[._].*"))
          ? Optional.empty()
          : Optional.of(
              new Contents(
                  files.stream().mapToLong(OrcFooters::rows).sum(),
                  files.stream().mapToLong(FileEntry::modified).max().orElse(0)));
    } catch (RuntimeException e) {
      LOG.debug("The footers in {} cannot be read", folder, e);
      return Optional.empty();
    }
  }
}
