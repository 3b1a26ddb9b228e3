package restate.extension.delta;

import java.util.ArrayList;
import java.util.List;
import restate.error.Wording;
import restate.model.PeriodId;
import restate.report.ReportSection;

/**
 * What a run did to the Delta copy, or would do.
 *
 * @param committed whether the run creates a Delta version
 * @param periods the periods that it writes or withdraws
 * @param filesDeleted how many files it deletes from disk because no retained version needs them
 * @param differences the differences between the log and the files on disk
 */
record DeltaResult(
    long version,
    boolean committed,
    List<PeriodId> periods,
    long filesAdded,
    long filesRemoved,
    long filesDeleted,
    List<Finding> differences) {
  /**
   * A fault in one file.
   *
   * @param file its path below the Delta table
   * @param fault what is wrong, such as {@code missing}
   */
  record Finding(String file, String fault) {}

  ReportSection section(boolean dryRun) {
    List<String> lines = new ArrayList<>();
    differences.forEach(
        found -> lines.add(Wording.printable(found.file() + " is " + found.fault() + ".")));
    String state =
        !committed
            ? " is up to date, at version " + version
            : dryRun
                ? " would get version "
                    + (version + 1)
                    + (periods.isEmpty() ? "" : ", with " + Wording.some(periods))
                : " is at version "
                    + version
                    + ", which adds "
                    + Wording.count(filesAdded, "file")
                    + " and removes "
                    + Wording.number(filesRemoved);
    lines.add(
        "The Delta copy"
            + state
            + "."
            + (filesDeleted == 0
                ? ""
                : (dryRun ? " Would delete " : " Deleted ")
                    + Wording.count(filesDeleted, "file")
                    + " that no version needs."));
    return new ReportSection(DeltaExtension.FIELD, this, lines);
  }
}
