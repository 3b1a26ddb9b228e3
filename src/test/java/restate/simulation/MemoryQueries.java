package restate.simulation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.Map;
import restate.model.ErasedValues;
import restate.model.PeriodHour;
import restate.storage.Checksum;

/** The queries of {@link MemoryHive} that look at rows, each of which is known by its id. */
final class MemoryQueries {
  private MemoryQueries() {}

  /** Counts the erased rows and all rows of each period that has any to erase. */
  static List<List<String>> countErased(
      Map<PeriodHour, List<String>> table, String salt, List<String> hashes) {
    Multiset<String> erased = HashMultiset.create();
    table.forEach(
        (partition, ids) ->
            ids.stream()
                .filter(
                    id ->
                        hashes.contains(
                            Checksum.of(salt + id).substring(0, ErasedValues.HASH_DIGITS)))
                .forEach(id -> erased.add(partition.period())));
    Multiset<String> all = HashMultiset.create();
    table.forEach((partition, ids) -> all.add(partition.period(), ids.size()));
    return erased.elementSet().stream()
        .map(period -> List.of(period, "" + erased.count(period), "" + all.count(period)))
        .toList();
  }
}
