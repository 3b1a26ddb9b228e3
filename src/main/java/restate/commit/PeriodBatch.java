package restate.commit;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.ProcessTime;
import restate.report.PeriodResult;

/**
 * The new rows of some periods, on their way into the table. The kernel calls these methods in the
 * order in which they stand, and knows nothing of how the rows get there.
 */
public interface PeriodBatch extends AutoCloseable {
  /** A period that is ready, with the result that it will have once it is committed. */
  record Staged(PeriodChange change, PeriodResult result, List<EventHour> changedHours) {}

  /** Returns whether the batch has as many partitions or bytes as one batch should. */
  boolean isFull();

  /** Returns how many periods have been staged. */
  int size();

  /**
   * Reads a period whole, judges it and stages its rows, or throws a {@link Refusal}. The table is
   * not touched.
   */
  void stage(PeriodRequest request, Consumer<Version> approval);

  /** Takes out the periods that would replace rows which the ledger does not know. */
  Map<ProcessTime, Refusal> refuseUnknownRows();

  List<Staged> periods();

  /** Makes sure that Hive sees what has been staged. */
  void checkStaging();

  /**
   * Creates or claims the table, and returns the statements that replace the periods. Hive has
   * compiled them, so whatever would stop them has shown before anything is dropped.
   */
  List<String> claimTableAndPlan();

  /** Moves the files that were read in landing into the archive, now that the intent names them. */
  void moveSourceFiles();

  /** Fails unless the table now holds the staged rows. It is told how many each statement wrote. */
  void prove(Map<String, Long> written);

  @Override
  void close();
}
