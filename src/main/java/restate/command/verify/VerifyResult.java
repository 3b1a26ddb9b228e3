package restate.command.verify;

import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * What {@code verify} checked, and the differences that it found.
 *
 * @param notes what it could not check
 */
public record VerifyResult(
    boolean deep,
    int periods,
    long rows,
    long expired,
    int files,
    List<Difference> differences,
    List<String> notes) {

  /** The kind of check that found a difference. */
  enum Check {
    UNFINISHED,
    RECORDS,
    COUNT,
    ARCHIVE,
    ROWS,
    PRIVACY
  }

  /** One finding, with its remedy. The check is a {@link Check}, or an extension's name. */
  public record Difference(String processTime, String check, String message, String remedy) {}

  public Optional<Failure> failure() {
    return differences.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Failure(
                ErrorCode.DIFFERENCE_FOUND,
                "Found " + Wording.count(differences.size(), "difference") + "."));
  }
}
