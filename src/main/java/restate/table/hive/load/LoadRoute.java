package restate.table.hive.load;

import java.util.List;
import restate.storage.Location;
import restate.table.PeriodReplacement;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;

/** One route's way of bringing a batch's rows into the table. The methods are called in order. */
interface LoadRoute {
  StagingArea staging();

  /** Returns a folder in which the server has been shown to see the files that restate sees. */
  Location sharedFolder();

  /** Does what can be done with the staged files before the table is created or claimed. */
  default void checkStaging() {}

  /** Returns the steps that replace the periods, and has Hive compile them. The intent follows. */
  List<StatementChange.Step> prepare(List<PeriodReplacement> replacements);

  /** Has Hive gather statistics of the new partitions, unless the steps did that. */
  default void analyze() {}

  /** Does what remains once the row counts are proved. */
  default void finish(List<PeriodReplacement> replacements, StatementChange sent) {}
}
