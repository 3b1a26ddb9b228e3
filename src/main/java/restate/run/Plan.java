package restate.run;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import restate.hive.Partition;
import restate.hive.TableSql;

/**
 * The statements that replace a batch of periods. A dry run prints them and a real one sends them.
 *
 * @param inserts those of the statements that load rows
 */
record Plan(List<String> statements, List<String> inserts) {
  static Plan of(
      List<Replacement> replacements, Target target, StagingArea staging, RejectsTable rejects) {
    TableSql sql = target.sql();
    List<String> inserts =
        staging.files().inserts().stream()
            .map(
                files ->
                    sql.insert(
                        staging.table(),
                        files.get(0).number(),
                        files.get(files.size() - 1).number()))
            .toList();
    List<String> statements = new ArrayList<>(sql.add(all(replacements, Replacement::orphans)));
    statements.addAll(drop(all(replacements, Replacement::droppedFirst), target, staging));
    statements.addAll(inserts);
    statements.addAll(drop(all(replacements, Replacement::droppedLast), target, staging));
    statements.addAll(rejects.statements());
    return new Plan(statements, inserts);
  }

  private static List<String> drop(Set<Partition> partitions, Target target, StagingArea staging) {
    List<String> statements = new ArrayList<>();
    if (target.keepsDroppedFiles()) {
      statements.addAll(target.sql().empty(partitions, staging.table()));
    }
    statements.addAll(target.sql().drop(partitions));
    return statements;
  }

  private static Set<Partition> all(
      List<Replacement> replacements, Function<Replacement, Set<Partition>> part) {
    return replacements.stream().map(part).flatMap(Set::stream).collect(toCollection(TreeSet::new));
  }
}
