package restate.report;

import java.util.List;

/** A listener that is told how far a run has come. */
public interface Progress {
  /** The steps that a period goes through, in order. Each is reported when it starts. */
  enum Step {
    ARCHIVE,
    READ,
    CHECK,
    CLAIM,
    INTENT,
    /** This step is reported once for each statement that changes rows. */
    PUBLISH,
    COUNT,
    COMMIT,
    CLEAR_LANDING,

    /** Only an erasure takes this step, once for each period of the archive. */
    SEARCH
  }

  void step(Step step, String subject);

  /** Returns the subject of a step that covers these periods, which must be sorted. */
  static String span(List<String> periods) {
    return periods.get(0) + (periods.size() > 1 ? ".." + periods.get(periods.size() - 1) : "");
  }

  /** Reports how much of the current step is done, in bytes or statements. */
  default void advance(long done, long total) {}

  /** Reports that there is no more progress, and that a result is about to be printed. */
  default void finish() {}
}
