package restate.table.hive.load;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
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
import restate.datafile.DataFormat;
import restate.error.Failure;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Workers;
import restate.table.PeriodReplacement;
import restate.table.files.PartitionFolders;
import restate.table.hive.core.HiveTable;
import restate.table.hive.scan.PlannedFiles;
import restate.table.hive.sql.TableSql;

/**
 * Proves that periods have no rows but those of their last commit, without reading a row. It can
 * only confirm: a period that it leaves out must be compared with its files.
 *
 * @param shared a folder that the server has been shown to see as restate does
 */
record UntouchedProof(HiveTable table, Supplier<Location> shared, Supplier<DataFormat> format) {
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
      if (isUnchanged(one, folders, committed)) {
        unchanged.add(one);
      }
    }
    if (!PlannedFiles.hasPlainFiles(table) && !unchanged.isEmpty()) {
      Map<PeriodHour, Long> counts =
          table.queries().count(rows, PeriodReplacement.periods(unchanged));
      unchanged.removeIf(one -> one.isExceededBy(counts));
    }
    return unchanged.stream().map(PeriodReplacement::period).collect(toSet());
  }

  private Optional<Location> onSameStore(String uri) {
    return Folders.onSameStore(shared.get(), uri);
  }

  private boolean isUnchanged(
      PeriodReplacement one, Map<Partition, String> folders, long committed) {
    PartitionSpec keys = table.shape().keys();
    Map<Optional<String>, Long> room = new HashMap<>();
    one.before()
        .forEach((hour, rows) -> room.merge(hour.hour().map(keys::timeOf), rows, Long::sum));
    List<Partition> own =
        List.copyOf(
            table.isAcid()
                ? Sets.filter(folders.keySet(), at -> room.containsKey(keys.timeOf(at)))
                : one.partitions());
    List<OptionalLong> found = Workers.map(own, at -> rowsIfUnchanged(folders.get(at), committed));
    if (found.contains(OptionalLong.empty())
        || (table.isAcid() && !Lists.transform(own, keys::timeOf).containsAll(room.keySet()))) {
      return false;
    }
    for (int at = 0; at < own.size(); at++) {
      room.merge(keys.timeOf(own.get(at)), -found.get(at).getAsLong(), Long::sum);
    }
    return room.values().stream().allMatch(left -> left >= 0);
  }

  /** Returns the rows that the footers show, or empty if the folder may have changed. */
  private OptionalLong rowsIfUnchanged(@Nullable String folder, long committed) {
    try {
      Optional<Location> location = Optional.ofNullable(folder).flatMap(this::onSameStore);
      if (location.isEmpty()) {
        return OptionalLong.empty();
      }
      List<FileEntry> entries =
          location.get().list().stream()
              .filter(entry -> !PartitionFolders.isHidden(entry))
              .toList();
      if (table.stored().orElseThrow().isTransactional()) {
        return hasOnlyNewInserts(entries, committed) ? OptionalLong.of(0) : OptionalLong.empty();
      }
      return rowsIfNoneAreNew(entries, committed);
    } catch (RuntimeException e) {
      LOG.debug("{} cannot be read", folder, e);
      return OptionalLong.empty();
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
  private OptionalLong rowsIfNoneAreNew(List<FileEntry> files, long committed) {
    long rows = 0;
    for (FileEntry file : files) {
      if (file.isFolder()) {
        return OptionalLong.empty();
      }
      OptionalLong own = PlannedFiles.hasPlainFiles(table) ? footerRows(file) : OptionalLong.of(0);
      if (own.isPresent() && file.modified() > committed) {
        return OptionalLong.empty();
      }
      rows += own.orElse(0);
    }
    return OptionalLong.of(rows);
  }

  /** Returns empty if the file does not end as an ORC file does. */
  private OptionalLong footerRows(FileEntry file) {
    try {
      return OptionalLong.of(format.get().footer(file).rows());
    } catch (Failure e) {
      if (e.getCause() instanceof FileFormatException) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }
}
