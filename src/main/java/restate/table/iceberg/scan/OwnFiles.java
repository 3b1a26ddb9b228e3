package restate.table.iceberg.scan;

import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.FileScanTask;
import restate.model.Grain;
import restate.model.PeriodId;

/**
 * The names of the data files that restate writes into an Iceberg table. A path has no value of a
 * row, so an erasure need not rename anything.
 *
 * <pre>
 * restate-20270102/ATTEMPT/2017011201-7.parquet  rows of one period, read from the archive
 * restate-20270102/ATTEMPT/merged-7.parquet      rows copied from such files alone
 * restate-20270102/ATTEMPT/rewritten-7.parquet   rows that another engine may have changed
 * </pre>
 */
public final class OwnFiles {
  private static final String REWRITTEN = "rewritten";
  private static final Pattern PATH =
      Pattern.compile("restate-[0-9]{8}/\\w+/([0-9]{8,12}|merged|rewritten)-[0-9]+\\.parquet$");

  private OwnFiles() {}

  /** Returns an attempt's folder. One for each day keeps the number in any folder small. */
  public static String folder(String attempt, Instant now) {
    return "restate-" + Grain.DAY.hourAt(Grain.DAY.index(now)) + "/" + attempt;
  }

  public static String name(PeriodId period, int number) {
    return period + "-" + number + ".parquet";
  }

  /** Returns the name for a file of rows from these. */
  public static String nameOfCopy(List<FileScanTask> sources, int number) {
    return (sources.stream().allMatch(OwnFiles::isUntouched) ? "merged" : REWRITTEN)
        + "-"
        + number
        + ".parquet";
  }

  public static boolean isOwn(String path) {
    return PATH.matcher(path).find();
  }

  /** Returns true if the file's rows are as restate read them, and none is deleted. */
  public static boolean isUntouched(FileScanTask task) {
    Matcher path = PATH.matcher(task.file().location());
    return path.find() && !path.group(1).equals(REWRITTEN) && task.deletes().isEmpty();
  }
}
