package restate.command.validate;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * What {@code validate} has found.
 *
 * @param configs the configuration files that were checked
 * @param faults each fault once, however many configurations inherit it
 * @param notes what was not checked, and what a load will need besides
 */
public record ValidationResult(List<String> configs, List<Finding> faults, List<Note> notes) {
  /**
   * One fault.
   *
   * @param file the file in which it is written
   * @param line its line, or null if the file lacks something
   * @param message what is wrong, and what to do
   * @param configs the configurations that have it
   */
  public record Finding(
      String file, @Nullable Integer line, String message, List<String> configs) {}

  /**
   * Something that only a load can tell.
   *
   * @param message what it is
   * @param configs the configurations for which it holds
   */
  public record Note(String message, List<String> configs) {}

  public Optional<Failure> failure() {
    String lines = faults.stream().map(fault -> describe(fault) + "\n").collect(joining());
    return Optional.of(
            new Failure(ErrorCode.CONFIG, lines + Wording.count(faults.size(), "fault") + "."))
        .filter(any -> !faults.isEmpty());
  }

  private String describe(Finding fault) {
    String line = fault.line() == null ? "" : ", line " + fault.line();
    String where = fault.file().isEmpty() ? "" : Wording.printable(fault.file()) + line + ": ";
    boolean isOwn = configs.size() == 1 || fault.configs().equals(List.of(fault.file()));
    return where
        + fault.message()
        + (isOwn ? "" : "\n  Inherited by " + names(fault.configs()) + ".");
  }

  /** Returns some of the files' names, for a message. */
  public static String names(List<String> files) {
    return Wording.some(
        files.stream().map(file -> Wording.printable(file.replaceFirst("(?s).*/", ""))).toList());
  }
}
