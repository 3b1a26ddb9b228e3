package restate.report;

import java.util.List;

/** Hears how far a run has come. */
public interface Progress {
  /** The boundaries on the path of a period, in order. Each is named for what starts there. */
  enum Step {
    ARCHIVE,
    READ,
    CHECK,
    CLAIM,
    INTENT,
    /** Once for each statement that changes rows. */
    PUBLISH,
    COUNT,
    COMMIT,
    CLEAR_LANDING
  }

  void step(Step step, String subject);

  /** The subject for these periods, which are in order. */
  static String span(List<String> periods) {
    return periods.get(0) + (periods.size() > 1 ? ".." + periods.get(periods.size() - 1) : "");
  }

  /** How much of the present step is done, in bytes or statements. */
  default void advance(long done, long total) {}

  /** Nothing more is coming, and a result is about to be printed. */
  default void finish() {}
}
