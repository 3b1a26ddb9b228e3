package restate.table.iceberg.load;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.table.iceberg.commit.TableAttempt;

/**
 * What the current snapshot and its ancestors tell of one period.
 *
 * @param version the last that restate has committed among them, unless its snapshot has expired
 * @param isUndisturbed whether it is known that no other writer has changed any row since
 */
record PeriodLineage(OptionalInt version, boolean isUndisturbed) {
  private static final String VERSIONS = "restate.periods";

  /** Names the periods and their versions in the summary of a new snapshot. */
  static void addTo(SnapshotUpdate<?> update, List<Version> versions) {
    update.set(
        VERSIONS,
        versions.stream().map(one -> one.processTime() + "=" + one.number()).collect(joining(",")));
  }

  static PeriodLineage of(Table table, PeriodId period) {
    Pattern entry = Pattern.compile("(?:^|,)" + period + "=([0-9]{1,9})");
    boolean isUndisturbed = true;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
      Matcher named = entry.matcher(summary.getOrDefault(VERSIONS, ""));
      if (named.find()) {
        return new PeriodLineage(OptionalInt.of(Integer.parseInt(named.group(1))), isUndisturbed);
      }
      isUndisturbed &= !TableAttempt.isForeignChange(snapshot);
    }
    return new PeriodLineage(OptionalInt.empty(), false);
  }

  /**
   * Returns true if the table may have been rolled back to another version with the same counts.
   * Versions that only add rows differ in theirs.
   */
  boolean mayBeRolledBack(PeriodHistory history) {
    return version.isPresent()
        ? version.getAsInt() != history.versions().size()
        : !history.versions().stream().skip(1).allMatch(one -> one.version().onlyAddsRows());
  }
}
