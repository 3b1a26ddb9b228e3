package restate.extension.rollup;

import java.util.List;
import restate.error.Wording;
import restate.report.ReportSection;

/**
 * One firing of a rollup, as it appears in a run's report.
 *
 * @param run the run whose partition has the panes; an earlier run if that one was interrupted
 * @param leftOut how many rows this run found to be too late for a window
 */
record RollupResult(String name, long run, long panes, long leftOut) {
  static ReportSection section(List<RollupResult> firings) {
    return ReportSection.ofEach(RollupExtension.FIELD, firings, RollupResult::line);
  }

  private String line() {
    return "Rollup "
        + name
        + ": "
        + Wording.count(panes, "pane")
        + (leftOut == 0
            ? "."
            : ", and " + Wording.count(leftOut, "row") + " left out as too late.");
  }
}
