package restate.table.hive.purge;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.hive.core.HiveTable;

/**
 * The files that Hive keeps after their rows were replaced, and that may have clear values: an acid
 * table's until they are compacted, and any in the trash.
 *
 * @param derived the other tables that were filled from this one
 */
record ReplacedFiles(HiveTable table, Set<PeriodId> periods, List<TableName> derived) {
  private static final Duration COMPACTION_WAIT = Duration.ofMinutes(5);
  private static final Pattern PERIOD = Pattern.compile("/process_time=([0-9]+)/");

  /** Returns a clause for each place that still has such files. */
  List<String> find() {

    List<String> found = new ArrayList<>();
    if (!acid().toCompact(periods).isEmpty()) {
      found.add("the acid table has old files with clear values, until Hive has compacted them");
    }
    searchTrash(file -> found.add("Hive's trash has old files with clear values"))
        .ifPresent(found::add);
    return found.stream().distinct().toList();
  }

  /** Removes the files, waiting a while for Hive's compactor. Returns a clause if some remain. */
  Optional<String> remove() {

    List<Partition> partitions = acid().toCompact(periods);
    if (!partitions.isEmpty()) {
      table
          .report()
          .note(
              "Waiting for Hive to compact and clean "
                  + Wording.count(partitions.size(), "partition")
                  + ".");
      if (!acid().await(partitions, acid().requestCompactions(partitions), COMPACTION_WAIT)) {
        return Optional.of(
            "Hive has not compacted its old files. To see why: restate query \"SHOW COMPACTIONS\"");
      }
    }
    return searchTrash(Location::delete);
  }

  /** Visits the files in the trash. Returns a clause if it may have some that are out of reach. */
  private Optional<String> searchTrash(Consumer<Location> visitor) {
    HiveTrash trash = new HiveTrash(table);

    try {
      trash.folders(derived).stream()
          .flatMap(folder -> Folders.tree(folder).stream())
          .filter(entry -> !entry.isFolder() && mayHaveValues(entry.location()))
          .forEach(entry -> visitor.accept(entry.location()));
      return Optional.empty();
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED && e.code() != ErrorCode.CONFIG) {
        throw e;
      }
      LoggerFactory.getLogger(ReplacedFiles.class).debug("Hive's trash is out of reach", e);
      return periods.stream()
          .map(
              period ->
                  Lists.reverse(table.ledger().period(period).versions()).get(0).run().started())
          .max(Comparator.naturalOrder())
          .flatMap(trash::keepsUntil)
          .map(
              until ->
                  "the .Trash of Hive's user may have old files with clear values until "
                      + until
                      + ", and only that user can remove them sooner");
    }
  }

  private boolean mayHaveValues(Location file) {
    Matcher period = PERIOD.matcher(file.toString());
    return !period.find() || periods.contains(new PeriodId(period.group(1)));
  }

  private OldAcidFiles acid() {
    return new OldAcidFiles(table);
  }
}
