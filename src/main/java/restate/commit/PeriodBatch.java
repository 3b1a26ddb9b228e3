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
 * order in which they are declared, and knows nothing of how the rows get there.
 */
public interface PeriodBatch extends AutoCloseable {
  /** A staged period, with the result that it will have once it is committed. */
  record Staged(PeriodChange change, PeriodResult result, List<EventHour> changedHours) {}

  /** Returns whether the batch has reached its limit of partitions or bytes. */
  boolean isFull();

  /** Returns how many periods have been staged. */
  int size();

  /**
   * Reads a whole period, checks its rejects and stages its rows, or throws a {@link Refusal}. The
   * table is not touched.
   */
  void stage(PeriodRequest request, Consumer<Version> approval);

  /** Removes from the batch the periods that would replace rows unknown to the ledger. */
  Map<ProcessTime, Refusal> refuseUnknownRows();

  List<Staged> periods();

  /** Makes sure that Hive sees what has been staged. */
  void checkStaging();

  /**
   * Creates or claims the table, and returns the statements that replace the periods. Hive has
   * compiled them, so an error in them shows before anything is dropped.
   */
  List<String> claimTableAndPlan();

  /**
   * Fails unless the table now holds the staged rows. The map has the rows each statement wrote.
   */
  void prove(Map<String, Long> written);

  @Override
  void close();
}
