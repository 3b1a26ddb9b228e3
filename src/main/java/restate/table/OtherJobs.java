package restate.table;

import java.util.SortedSet;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * Keeps restate out of a table that another job has filled, until it is adopted. Rows that name no
 * period cannot be told from those of the landing files, so a load could double them.
 */
public final class OtherJobs {
  public static final String NEXT_STEP =
      "stop that job, and name the first period that it has not loaded: restate adopt --since P";

  private OtherJobs() {}

  /**
   * Fails if a load could double the table's rows. With the usual keys, a process time is taken to
   * mean what restate's does, so only the periods that the table has are refused, one by one.
   */
  static void checkMayLoad(TableSettings settings, TableSchema schema, TableSurvey table) {
    SortedSet<String> found = table.processTimes();
    boolean arePeriods = found.stream().allMatch(name -> isPeriod(settings, name));
    if (!arePeriods
        || (!found.isEmpty()
            && (schema.layout().hasOwnFiles() || !schema.shape().hasUsualKeys()))) {
      throw notAdopted(
          settings,
          found.contains("")
              ? ""
              : "\nOr, if its process times ("
                  + Wording.some(found)
                  + ") are the periods of this feed"
                  + (arePeriods ? "" : ", and source.period says so")
                  + ": restate adopt");
    }
  }

  /** Fails if the table has rows that no period could adopt. */
  public static void checkAllHavePeriods(TableSettings settings, TableSurvey table) {
    if (table.processTimes().contains("")) {
      throw notAdopted(settings, "");
    }
  }

  private static boolean isPeriod(TableSettings settings, String name) {
    try {
      settings.source().period().period(name);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static Failure notAdopted(TableSettings settings, String alternative) {
    return new Failure(
        ErrorCode.TABLE_MISMATCH,
        settings.name()
            + " has another job's rows, which a load could double. Nothing was changed.\nTo take the table on, "
            + NEXT_STEP
            + alternative);
  }
}
