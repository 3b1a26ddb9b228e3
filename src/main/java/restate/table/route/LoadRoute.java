package restate.table.route;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.table.PeriodReplacement;
import restate.table.RowSource;
import restate.table.StagingArea;

/** One route's way of bringing a batch's rows into the table. The methods are called in order. */
public interface LoadRoute extends AutoCloseable {
  StagingArea staging();

  /** Reads a period whole, or throws a {@link Refusal}. The table is not touched. */
  Version read(PeriodRequest request, int number, Consumer<Version> approval);

  /** Checks what can be checked of staging before the table is created or claimed. */
  void checkStaging();

  /** Returns the statements that put the rows into a table that is partitioned by period. */
  List<String> loads(List<PeriodReplacement> replacements);

  /** Returns the staged rows as a table, unless the route has them in none. */
  Optional<RowSource> rows();

  /** Has Hive compile the loads. This is the last step before the intent. */
  void compile(List<String> loads);

  /** Does any work that remains after Hive has counted the rows. */
  default void afterProof(List<PeriodReplacement> replacements) {}

  @Override
  default void close() {}
}
