package restate.report;

import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;

/** The checks that {@code doctor} made, in order. */
public record Diagnosis(List<Finding> checks) {
  /** The outcome of a check. A check is skipped when one that it depends on has failed. */
  public enum Result {
    OK,
    WARNING,
    FAULT,
    SKIPPED
  }

  /** The name, outcome and message of one check. */
  public record Finding(String check, Result result, String message) {}

  public Optional<Failure> failure() {
    List<String> faults =
        checks.stream().filter(c -> c.result() == Result.FAULT).map(Finding::check).toList();
    return faults.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Failure(
                ErrorCode.FAULT_FOUND, "Faults found in: " + String.join(", ", faults) + "."));
  }
}
