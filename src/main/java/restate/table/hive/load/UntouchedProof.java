package restate.table.hive.load;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.orc.FileFormatException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.datafile.orc.OrcRows;
import restate.error.Failure;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Workers;
import restate.table.PeriodReplacement;
import restate.table.hive.core.HiveTable;
import restate.table.hive.scan.OrcPartitions;
import restate.table.hive.sql.TableSql;

/**
 * Proves that periods have no rows but those of their last commit, without reading a row. It can
 * only confirm: a period that it leaves out must be compared with its files.
 *
 * @param shared a folder that the server has been shown to see as restate does
 */
record UntouchedProof(HiveTable table, Supplier<Location> shared) {
  private static final Logger LOG = LoggerFactory.getLogger(UntouchedProof.class);

  /**
   * Returns the periods whose data files show no change since the commit, and which have no more
   * rows than were recorded.
   *
   * @param rows finds the periods' rows, where Hive has to count them
   */
  Set<PeriodId> untouched(List<PeriodReplacement> replacements, TableSql rows) {
    if (table.stored().flatMap(found -> onSameStore(found.location())).isEmpty()) {
      return Set.of();
    }
    Map<Partition, String> folders =
        table.queries().plan(rows, PeriodReplacement.periods(replacements)).folders();
    List<PeriodReplacement> unchanged = new ArrayList<>();
    for (PeriodReplacement one : replacements) {
      long committed = table.ledger().scans().committedAt(one.period()).toEpochMilli();
      List<Boolean> proofs =
          Workers.map(
              one.existing(),
              at ->
                  isUnchanged(folders.get(key(at)), committed, one.before().getOrDefault(at, 0L)));
      if (!proofs.contains(false)) {
        unchanged.add(one);
      }
    }
    if (!OrcPartitions.hasPlainFiles(table) && !unchanged.isEmpty()) {
      Map<Partition, Long> counts =
          table.queries().count(rows, PeriodReplacement.periods(unchanged));
      unchanged.removeIf(one -> one.isExceededBy(counts));
    }
    return unchanged.stream().map(PeriodReplacement::period).collect(toSet());
  }

  private Optional<Location> onSameStore(String uri) {
    return Folders.onSameStore(shared.get(), uri);
  }

  private Partition key(Partition partition) {
    List<String> values = partition.values();
    return table.isAcid() ? new Partition(values.subList(0, values.size() - 1)) : partition;
  }

  private boolean isUnchanged(@Nullable String folder, long committed, long recorded) {
    try {
      Optional<Location> location = Optional.ofNullable(folder).flatMap(this::onSameStore);
      if (location.isEmpty()) {
        return false;
      }
      List<FileEntry> entries =
          location.get().list().stream()
              .filter(entry -> !entry.name().matches("(?s)[._].*"))
              .toList();
      return table.stored().orElseThrow().isTransactional()
          ? hasOnlyNewInserts(entries, committed)
          : hasNoNewRows(entries, committed, recorded);
    } catch (RuntimeException e) {
      LOG.debug("{} cannot be read", folder, e);
      return false;
    }
  }

  /**
   * Other periods add deltas to a shared partition, and a count shows whether one has rows of this
   * period. Any change to an existing row leaves a delete delta or a base.
   */
  private static boolean hasOnlyNewInserts(List<FileEntry> entries, long committed) {
    return entries.stream().anyMatch(entry -> entry.modified() <= committed)
        && entries.stream()
            .allMatch(entry -> entry.modified() <= committed || entry.name().startsWith("delta_"));
  }

  /** A file that is not ORC gives no row in an ORC table, so its time does not matter. */
  private boolean hasNoNewRows(List<FileEntry> files, long committed, long recorded) {
    long rows = 0;
    for (FileEntry file : files) {
      if (file.isFolder()) {
        return false;
      }
      OptionalLong own = OrcPartitions.hasPlainFiles(table) ? footerRows(file) : OptionalLong.of(0);
      if (own.isPresent() && file.modified() > committed) {
        return false;
      }
      rows += own.orElse(0);
    }
    return rows <= recorded;
  }

  /** Returns empty if the file does not end as an ORC file does. */
  private static OptionalLong footerRows(FileEntry file) {
    try {
      return OptionalLong.of(OrcRows.footer(file).rows());
    } catch (Failure e) {
      if (e.getCause() instanceof FileFormatException) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }
}
