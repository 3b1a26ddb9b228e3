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

  /**
   * One finding.
   *
   * @param check {@code unfinished}, {@code records} (all are accounted for), {@code count} (of
   *     rows), {@code archive}, {@code rows} (with {@code --deep}), {@code privacy}, {@code
   *     rollup}, {@code delta}, {@code export}, {@code mirror} or {@code kafka}
   * @param remedy the command that repairs it
   */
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
