package restate.extension.completeness;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.EventHour;
import restate.model.ProcessTime;

/** The answer of {@code restate wait}. */
public record WaitResult(
    boolean passed,
    EventHour firstEventHour,
    EventHour lastEventHour,
    @Nullable Instant watermark,
    List<Block> blockedBy) {

  /** Why an hour does not pass. */
  public enum Reason {
    WATERMARK,
    /** The estimate is below the share that was asked for. */
    INCOMPLETE,
    NO_ESTIMATE,
    GAP,
    REFUSED,
    UNFINISHED,
    ROLLUP,
    /** A partition is behind, or what was landed from it has not been loaded. */
    KAFKA,
    /** Its rows are past retention, and gone. */
    EXPIRED
  }

  /**
   * One thing in the way.
   *
   * @param eventHour the first that it holds up
   * @param processTime the period, or the first of those, that it is about
   */
  public record Block(
      Reason reason, EventHour eventHour, @Nullable ProcessTime processTime, String message) {
    @Override
    public String toString() {
      return eventHour + ": " + message;
    }
  }

  public Optional<Failure> failure() {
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
