package restate.command.load;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import restate.model.EventHour;
import restate.report.RunReport;

/** How the rows of each event hour would change. */
public record DiffResult(List<HourDiff> diff) implements RunReport.Detail {
  /**
   * One event hour that would change.
   *
   * @param addedSample the first few added rows, by column
   * @param removedSample the same of the removed rows
   */
  public record HourDiff(
      EventHour eventHour,
      long added,
      long removed,
      List<JsonNode> addedSample,
      List<JsonNode> removedSample) {}
}
