package restate.table.layout;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import restate.config.ReplaceMode;
import restate.ledger.RetentionCutoffs;
import restate.model.Partition;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RejectsTable;
import restate.table.RowSource;
import restate.table.StagingTable;

/**
 * The statements that replace a batch of periods. A dry run prints them and a real one sends them.
 *
 * @param loads those of the statements that put rows in
 */
public record Plan(List<String> statements, List<String> loads) {
  /** A period with more partitions is dropped by its process time, which is quicker. */
  private static final int MOST_NAMED = 4;

  public static Plan of(
      List<PeriodReplacement> replacements,
      List<String> loads,
      HiveTable target,
      StagingTable staging,
      RejectsTable rejects) {
    List<String> statements =
        new ArrayList<>(target.sql().add(all(replacements, PeriodReplacement::orphans)));
    Map<Boolean, List<PeriodReplacement>> whole =
        replacements.stream()
            .collect(
                groupingBy(
                    one ->
                        one.change().replace() == ReplaceMode.DROP
                            && one.droppedFirst().size() > MOST_NAMED));
    statements.addAll(empty(all(replacements, PeriodReplacement::droppedFirst), target, staging));
    statements.addAll(
        target
            .sql()
            .drop(all(whole.getOrDefault(false, List.of()), PeriodReplacement::droppedFirst)));
    statements.addAll(
        target.sql().dropPeriods(PeriodReplacement.periods(whole.getOrDefault(true, List.of()))));
    statements.addAll(loads);
    statements.addAll(empty(all(replacements, PeriodReplacement::droppedLast), target, staging));
    statements.addAll(target.sql().drop(all(replacements, PeriodReplacement::droppedLast)));
    statements.addAll(rejects.statements());
    return new Plan(statements, loads);
  }

  /** On the acid layout, one statement replaces them all. */
  public static Plan ofMerge(
      List<PeriodReplacement> replacements,
      RowSource rows,
      HiveTable target,
      RetentionCutoffs floors,
      RejectsTable rejects) {
    String merge =
        new AcidSql(target.sql())
            .merge(
                rows,
                PeriodReplacement.periods(replacements),
                touched(replacements),
                Optional.ofNullable(floors.table()));
    return new Plan(
        Stream.concat(Stream.of(merge), rejects.statements().stream()).toList(), List.of(merge));
  }

  /** Where the periods may have rows, before or after. */
  public static Set<Partition> touched(List<PeriodReplacement> replacements) {
    return all(replacements, one -> Sets.union(one.existing(), one.after().keySet()));
  }

  /** What must come before these are dropped, for their rows to be gone for good. */
  public static List<String> empty(
      Set<Partition> partitions, HiveTable target, StagingTable staging) {
    return target.keepsDroppedFiles() ? target.sql().empty(partitions, staging) : List.of();
  }

  private static Set<Partition> all(
      List<PeriodReplacement> replacements, Function<PeriodReplacement, Set<Partition>> part) {
    return replacements.stream().map(part).flatMap(Set::stream).collect(toCollection(TreeSet::new));
  }
}
