package restate.command.erase;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.extension.Remainder;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.storage.Location;
import restate.table.CompactorSql;
import restate.table.HiveTable;
import restate.table.Workspace;
import restate.table.layout.Layout;

/**
 * What Hive keeps of rows that have left the table: the old files of an acid table, and its trash.
 */
record HiveRemains(Workspace workspace, HiveTable table) {
  private static final Duration POLL = Duration.ofSeconds(1);
  static final String OLD_FILES = "The old files of the acid table";

  /** Returns the partitions whose files keep deleted rows of these periods until a compaction. */
  List<Partition> toCompact(Ledger ledger, Set<ProcessTime> periods) {
    if (!table.exists() || table.layout().compaction() != Layout.Compaction.BY_HIVE) {
      return List.of();
    }
    Set<EventHour> hours =
        ledger.periods(Optional.empty()).stream()
            .filter(
                period -> periods.contains(period) || hasVersionsBeyondTheArchive(ledger, period))
            .flatMap(period -> ledger.period(period).versions().stream())
            .flatMap(made -> made.version().hours().keySet().stream())
            .collect(toSet());
    return table.partitions(Optional.empty()).stream()
        .filter(partition -> partition.hour().filter(hours::contains).isPresent())
        .filter(this::hasSeveralFiles)
        .toList();
  }

  /**
   * Asks Hive to compact the partitions. Returns those for which that is too soon, because a
   * compaction that began before the erasure has yet to end.
   */
  Set<Partition> requestCompactions(Collection<Partition> partitions, Consumer<String> send) {
    CompactorSql sql = new CompactorSql(table.sql());
    Map<Partition, String> states =
        partitions.isEmpty() ? Map.of() : sql.compactions(table.session());
    Set<Partition> putOff = new TreeSet<>();
    for (Partition partition : partitions) {
      if (CompactorSql.UNDER_WAY.contains(states.getOrDefault(partition, ""))) {
        putOff.add(partition);
      } else {
        send.accept(sql.compact(partition));
      }
    }
    return putOff;
  }

  /**
   * Waits until Hive has compacted the partitions and removed their old files, or fails. Returns
   * those that it declined to compact, and that may still have old files.
   */
  List<Partition> await(List<Partition> partitions, Set<Partition> putOff, Duration timeout) {
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
    for (Set<Partition> waiting = putOff; ; Pause.sleep(POLL)) {
      waiting = requestCompactions(waiting, table.session()::execute);
      Map<Partition, String> states =
          Maps.filterKeys(
              new CompactorSql(table.sql()).compactions(table.session()),
              Set.copyOf(partitions)::contains);
      boolean ended =
          waiting.isEmpty() && Collections.disjoint(states.values(), CompactorSql.UNDER_WAY);
      if (ended && Collections.disjoint(states.values(), CompactorSql.FAILED)) {
        return partitions.stream()
            .filter(one -> CompactorSql.DECLINED.equals(states.get(one)) && hasSeveralFiles(one))
            .toList();
      }
      if (ended || System.nanoTime() - deadline > 0) {
        throw new Failure(
            ended ? ErrorCode.HIVE_FAILED : ErrorCode.NOT_COMPLETE,
            "The rows are erased, but Hive has "
                + (ended ? "failed to compact" : "yet to compact")
                + " the files that had them. See: restate query \"SHOW COMPACTIONS\"\nTo ask again: restate erase --again --wait --reason TEXT");
      }
    }
  }

  /** Hive moves replaced files to the trash if either it or the file system has one turned on. */
  Optional<Remainder> trash() {
    if (!table.exists()) {
      return Optional.empty();
    }
    double minutes =
        Math.max(
            table.session().setting("fs.trash.interval").map(Doubles::tryParse).orElse(0.0),
            table.location().map(this::serverTrashMinutes).orElse(0L));
    // A file may wait one interval for a checkpoint, which is then kept for another.
    Instant until =
        workspace
            .clock()
            .instant()
            .plusSeconds((long) (2 * 60 * minutes))
            .truncatedTo(ChronoUnit.SECONDS);
    return Optional.of(
            new Remainder(
                "The replaced files that Hive has moved to its user's .Trash",
                until + " at the latest on HDFS; elsewhere, until someone empties the trash"))
        .filter(any -> minutes > 0);
  }

  private boolean hasSeveralFiles(Partition partition) {
    return table.queries().files(table.sql(), partition).count() > 1;
  }

  private long serverTrashMinutes(String uri) {
    try {
      Location folder = workspace.storage().open(Address.ofUri(uri));
      return folder.attempt(
          "look at", () -> folder.fileSystem().getServerDefaults(folder.path()).getTrashInterval());
    } catch (Failure e) {
      LoggerFactory.getLogger(HiveRemains.class).debug("Only Hive's own setting is known", e);
      return 0;
    }
  }

  /** Nothing shows whether a replaced version had the values, once its files are gone. */
  private static boolean hasVersionsBeyondTheArchive(Ledger ledger, ProcessTime period) {
    return ledger.summary(period).filter(summary -> summary.version() > 1).isPresent()
        && !ledger.hasEveryVersionOf(period);
  }
}
