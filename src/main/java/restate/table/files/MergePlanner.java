package restate.table.files;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.slf4j.LoggerFactory;
import restate.datafile.DataFormat;
import restate.error.Failure;
import restate.error.Pause;
import restate.ledger.Ledger;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.storage.FileEntry;

/** Finds the small files of a table in ordinary folders, and plans their merges in batches. */
public final class MergePlanner {
  private static final int LISTED_AT_ONCE = 100;

  private final Ledger ledger;
  private final PartitionFolders folders;
  private final DataFormat format;
  private final MergeBatches<Partition> batches;
  private final List<String> unfinished;

  /** No change of an earlier attempt may be unsettled. */
  public MergePlanner(
      Ledger ledger, PartitionFolders folders, DataFormat format, MergeBatches<Partition> batches) {
    this.ledger = ledger;
    this.folders = folders;
    this.format = format;

    this.batches = batches;
    this.unfinished = Lists.transform(ledger.unfinished(), PeriodId::digits);
  }

  /** Merges in the partitions of these times, which periods share. */
  public void mergeAcross(Set<String> times) {
    for (List<String> some : Iterables.partition(times, LISTED_AT_ONCE)) {
      look(folders.partitionsOf(Set.copyOf(some), ""));
    }
    batches.flush();
  }

  /** Merges in the partitions that these periods have to themselves. */
  public void mergeWithin(List<PeriodId> periods) {
    for (PeriodId period : periods) {
      if (!unfinished.contains(period.digits())) {
        Set<String> times =
            ledger.period(period).current().stream()
                .flatMap(version -> ledger.cutoffs().kept(version).keySet().stream())
                .map(folders.keys()::timeOf)
                .collect(toSet());
        look(times.isEmpty() ? List.of() : folders.partitionsOf(times, period.digits()));
      }
    }
    batches.flush();
  }

  private void look(List<Partition> partitions) {
    for (List<Partition> some : Lists.partition(partitions, LISTED_AT_ONCE)) {
      Pause.checkInterrupted();
      folders.listPartitions(some).forEach(this::plan);
    }
  }

  private void plan(Partition partition, List<FileEntry> entries) {
    List<FileEntry> held =
        entries.stream()
            .filter(entry -> !entry.isFolder() && !PartitionFolders.isHidden(entry))
            .toList();
    if (held.size() < 2) {
      return;
    }
    List<FileEntry> free = held.stream().filter(file -> mayMerge(partition, file)).toList();
    batches.add(partition, free, held.size());
  }

  private boolean mayMerge(Partition partition, FileEntry file) {
    return DataFileName.parse(file.name())
        .map(name -> ledger.isOwn(name.firstPeriod()) && unfinished.stream().noneMatch(name::spans))
        .orElseGet(() -> !partition.period().isEmpty() && isCommitted(partition, file));
  }

  /**
   * Hive, or an earlier release, may have written a period's own partition. A file that came after
   * the commit may have rows that the archive lacks, and must go on showing that.
   */
  private boolean isCommitted(Partition partition, FileEntry file) {
    Instant committed = ledger.scans().committedAt(new PeriodId(partition.period()));
    try {
      return file.modified() <= committed.toEpochMilli() && format.footer(file).isExact();
    } catch (Failure e) {
      LoggerFactory.getLogger(MergePlanner.class).debug("Not a data file: {}", file.location(), e);
      return false;
    }
  }
}
