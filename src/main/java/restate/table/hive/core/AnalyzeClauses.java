package restate.table.hive.core;

import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import restate.model.Partition;
import restate.sql.KeySql;

/**
 * Chooses few PARTITION clauses that cover the changed partitions, and little else. Hive reads the
 * footers of all partitions that a clause covers, so a wider clause must save enough statements.
 */
final class AnalyzeClauses {
  private static final int LEAST_SAVING = 4;

  /** A statement costs about as much as this many more partitions in another. */
  private static final int PARTITIONS_PER_STATEMENT = 5;

  private static final int HOURS_PER_DAY = 24;

  private AnalyzeClauses() {}

  static List<String> covering(Set<Partition> changed, KeySql keys) {
    return changed.stream().anyMatch(one -> one.period().isEmpty())
        ? ofShared(changed, keys)
        : ofPeriods(changed, keys);
  }

  private static List<String> ofPeriods(Set<Partition> changed, KeySql keys) {
    List<String> narrow =
        changed.stream().map(one -> KeySql.periodSpec(one.period())).distinct().toList();
    for (Function<Partition, String> wider :
        List.<Function<Partition, String>>of(keys::timeSpec, keys::daySpec)) {
      List<String> clauses = changed.stream().map(wider).distinct().toList();
      narrow = clauses.size() * LEAST_SAVING <= narrow.size() ? clauses : narrow;
    }
    return narrow;
  }

  /** Each time is taken to have as many partitions as the one in which most have changed. */
  private static List<String> ofShared(Set<Partition> changed, KeySql keys) {
    int perTime =
        Multimaps.index(changed, keys::timeSpec).asMap().values().stream()
            .mapToInt(Collection::size)
            .max()
            .orElseThrow();
    List<String> chosen = new ArrayList<>();
    for (Map.Entry<String, Collection<Partition>> day :
        Multimaps.index(changed, keys::daySpec).asMap().entrySet()) {
      List<String> narrow = new ArrayList<>();
      Multimaps.index(day.getValue(), keys::timeSpec)
          .asMap()
          .forEach(
              (time, some) ->
                  narrow.addAll(
                      cheaper(
                          some.stream().map(keys::spec).toList(), time, perTime - some.size())));
      chosen.addAll(cheaper(narrow, day.getKey(), HOURS_PER_DAY * perTime - day.getValue().size()));
    }
    return chosen;
  }

  /** The wide clause also covers this many unchanged partitions. */
  private static List<String> cheaper(List<String> narrow, String wide, int unchanged) {
    return narrow.size() >= LEAST_SAVING && narrow.size() * PARTITIONS_PER_STATEMENT >= unchanged
        ? List.of(wide)
        : narrow;
  }
}
