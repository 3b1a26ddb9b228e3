package restate.simulation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.List;
import java.util.Map;
import restate.model.ErasedValues;
import restate.model.Partition;
import restate.storage.Checksum;

/** The queries of {@link MemoryHive} that look at rows, each of which is known by its id. */
final class MemoryQueries {
  private MemoryQueries() {}

  /** Counts each period's rows that are only in the table, and those only in staging. */
  static List<List<String>> compare(
      Map<Partition, List<String>> table,
      Map<Partition, List<String>> staged,
      List<String> periods) {
    return periods.stream()
        .map(
            period ->
                List.of(
                    period,
                    "" + Multisets.difference(keyed(table, period), keyed(staged, period)).size(),
                    "" + Multisets.difference(keyed(staged, period), keyed(table, period)).size()))
        .toList();
  }

  /** Counts the erased rows and all rows of each period that has any to erase. */
  static List<List<String>> countErased(
      Map<Partition, List<String>> table, String salt, List<String> hashes) {
    Multiset<String> erased = HashMultiset.create();
    table.forEach(
        (partition, ids) ->
            ids.stream()
                .filter(
                    id ->
                        hashes.contains(
                            Checksum.of(salt + id).substring(0, ErasedValues.HASH_DIGITS)))
                .forEach(id -> erased.add(partition.period())));
    return erased.elementSet().stream()
        .map(period -> List.of(period, "" + erased.count(period), "" + keyed(table, period).size()))
        .toList();
  }

  private static Multiset<String> keyed(Map<Partition, List<String>> rows, String period) {
    Multiset<String> keyed = HashMultiset.create();
    rows.forEach(
        (partition, ids) ->
            ids.stream()
                .filter(id -> partition.period().equals(period))
                .forEach(id -> keyed.add(partition + " " + id)));
    return keyed;
  }
}
