package restate.extension.export;

import java.util.List;
import restate.error.Wording;
import restate.report.ReportSection;

/**
 * What a run sent to one serving table. A changed window is deleted and inserted.
 *
 * @param run the run that the table shows now
 */
record ExportResult(String name, String table, long run, long deleted, long inserted) {

  static ReportSection section(List<ExportResult> results) {
    return ReportSection.ofEach(ExportExtension.FIELD, results, ExportResult::line);
  }

  private String line() {
    return "Export "
        + name
        + ": "
        + Wording.count(deleted, "row")
        + " deleted and "
        + Wording.number(inserted)
        + " inserted.";
  }
}
