package restate.table.route;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.table.PeriodReplacement;
import restate.table.RowSource;

/** One route's way of bringing an attempt's rows into the table. The calls come in this order. */
public interface LoadRoute extends AutoCloseable {
  /** Reads a period whole, or throws a {@link Refusal}. The table is not touched. */
  Version read(PeriodRequest order, int number, Consumer<Version> approval);

  /** What must be run before the statements that load, for a dry run to print. */
  List<String> setUp();

  /** Makes sure of what it can before the table is created or claimed. */
  void check();

  /** The statements that put the rows in. */
  List<String> loads(List<PeriodReplacement> replacements);

  /** The rows that those statements read. A route that has them in no table serves no acid one. */
  Optional<RowSource> rows();

  /** The statements that give the new partitions row counts, where the loads do not. */
  default List<String> analyses(List<PeriodReplacement> replacements) {
    return List.of();
  }

  /** The last step before the intent: whatever would stop those statements must show now. */
  void compile(List<String> loads);

  /** Hive has counted the rows. */
  default void delivered(List<PeriodReplacement> replacements) {}

  /** A statement may still be running, and would take missing files for an empty table. */
  default void keep() {}

  @Override
  default void close() {}
}
