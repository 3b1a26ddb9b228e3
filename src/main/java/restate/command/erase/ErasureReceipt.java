package restate.command.erase;

import java.util.List;
import restate.model.PeriodId;
import restate.report.Remainder;
import restate.report.RunReport;

/**
 * What {@code erase} did, or would do. It holds no value.
 *
 * @param values how many values the request had
 * @param unmatched the positions in the request of the new values that no archived record has
 * @param rows the rows that left the table
 * @param records the records that left the archive, in all versions, rejects and duplicates too
 * @param files the archived files that were written again
 * @param periods the periods of which any version had a value
 * @param filesDeleted archived files that no version reads, and that could not be searched
 * @param partsDeleted joined files of which one part was loaded, and the others could not be
 *     searched
 * @param landingFiles the files in landing that have a value, and stay
 * @param remains what restate wrote, and could not clean. Unless this is empty, erase exits 6.
 */
public record ErasureReceipt(
    String column,
    int values,
    List<Long> unmatched,
    long rows,
    long records,
    long files,
    List<PeriodId> periods,
    List<String> filesDeleted,
    List<String> partsDeleted,
    List<String> landingFiles,
    List<Remainder> remains) {

  /** The receipt as a field of the run's report. */
  public record Detail(ErasureReceipt erasure) implements RunReport.Detail {}

  ErasureReceipt with(List<Remainder> left) {
    return new ErasureReceipt(
        column,
        values,
        unmatched,
        rows,
        records,
        files,
        periods,
        filesDeleted,
        partsDeleted,
        landingFiles,
        left);
  }
}
