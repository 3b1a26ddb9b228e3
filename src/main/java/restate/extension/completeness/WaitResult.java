package restate.extension.completeness;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.PeriodId;

/** The result of {@code restate wait}. */
record WaitResult(
    boolean passed,
    EventHour firstEventHour,
    EventHour lastEventHour,
    @Nullable Instant watermark,
    List<Block> blockedBy) {

  /** Why an hour does not pass. Other extensions add reasons of their own. */
  static final class Reason {
    static final String WATERMARK = "watermark";

    /** The estimate is below the share that was asked for. */
    static final String INCOMPLETE = "incomplete";

    static final String NO_ESTIMATE = "no-estimate";
    static final String LOW_VOLUME = "low-volume";
    static final String BEFORE_FEED = "before-feed";

    /** The last {@code verify} found a difference, and nothing has mended it. */
    static final String DIFFERENCE = "difference";

    static final String GAP = "gap";
    static final String REFUSED = "refused";
    static final String PENDING = "pending";
    static final String UNFINISHED = "unfinished";

    /** The hour's rows are before the retention cut-off, and have been removed. */
    static final String EXPIRED = "expired";

    private Reason() {}
  }

  /**
   * One reason why the hours are not ready.
   *
   * @param eventHour the first event hour that it blocks
   * @param processTime the period that causes it, or the first of several
   */
  record Block(String reason, EventHour eventHour, @Nullable PeriodId processTime, String message) {
    @Override
    public String toString() {
      return eventHour + ": " + message;
    }
  }

  Optional<Failure> failure() {
    return passed
        ? Optional.empty()
        : Optional.of(
            new Failure(
                ErrorCode.NOT_COMPLETE,
                "Not ready.\n"
                    + blockedBy.stream().limit(10).map(Block::toString).collect(joining("\n"))
                    + (blockedBy.size() > 10
                        ? "\n--json lists all " + blockedBy.size() + " reasons."
                        : "")));
  }
}
