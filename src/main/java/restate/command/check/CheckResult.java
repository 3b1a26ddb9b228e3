package restate.command.check;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.AddedColumn;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.Reject;

/** What {@code check} found, file by file. */
public record CheckResult(List<FileFindings> files) {
  /**
   * The findings for one file.
   *
   * @param processTime the period that a load would give it, or null if its name gives none
   * @param format a description of its format, or null if it could not be read to its end
   * @param duplicates how many of its rows {@code unique} leaves out, whatever other files have
   * @param eventHours the number of its rows in each event hour
   * @param partitions the folders that its rows go to, if the table has its own keys
   * @param firstRows its first few rows, by column
   * @param rejects its first few rejects
   * @param absentColumns the columns and struct fields that the file never names
   * @param addedColumns the columns that a load of only this file would add
   * @param refusal why a period of only this file would be refused
   */
  public record FileFindings(
      String file,
      @Nullable PeriodId processTime,
      @Nullable String format,
      long rows,
      long rejected,
      long dropped,
      long duplicates,
      long differing,
      long deletes,
      SortedMap<EventHour, Long> eventHours,
      SortedSet<String> partitions,
      List<Map<String, @Nullable Object>> firstRows,
      List<Reject> rejects,
      List<String> absentColumns,
      List<AddedColumn> addedColumns,
      List<String> warnings,
      @Nullable String refusal) {}

  public Optional<Failure> failure() {
    String refusals =
        files.stream().flatMap(file -> Stream.ofNullable(file.refusal())).collect(joining("\n"));
    return refusals.isEmpty()
        ? Optional.empty()
        : Optional.of(new Failure(ErrorCode.INPUT_REFUSED, refusals));
  }
}
