package restate.command.doctor;

import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;

/** The checks that {@code doctor} made, in order. */
public record Diagnosis(List<Finding> checks) {
  /** How a check came out. It is skipped when one that it needs has failed. */
  public enum Result {
    OK,
    WARNING,
    FAULT,
    SKIPPED
  }

  /** One check. */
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
