package restate.table.hive.load;

import java.util.List;
import restate.storage.Location;
import restate.table.PeriodReplacement;
import restate.table.hive.core.StagingArea;

/** One route's way of bringing a batch's rows into the table. The methods are called in order. */
interface LoadRoute {
  StagingArea staging();

  /** Checks what can be checked of staging before the table is created or claimed. */
  void checkStaging();

  /** Returns the statements that put the rows into a table that is partitioned by period. */
  List<String> loads(List<PeriodReplacement> replacements);

  /** Has Hive compile the loads. This is the last step before the intent. */
  void compile(List<String> loads);

  /** Has Hive gather statistics of the new partitions, unless the loads did that. */
  default void analyze(List<PeriodReplacement> replacements) {}

  /** Returns a folder in which the server has been shown to see the files that restate sees. */
  default Location sharedFolder() {
    return staging().table().folder();
  }

  /**
   * Does what remains once the row counts are proved.
   *
   * @param written how many rows Hive says that the loads wrote
   */
  void finish(List<PeriodReplacement> replacements, long written);
}
