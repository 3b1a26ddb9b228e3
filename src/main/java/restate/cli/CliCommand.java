package restate.cli;

import java.util.Optional;
import restate.error.Failure;

/** A subcommand of {@code restate}. */
public interface CliCommand {
  /**
   * Runs the command. A failure is returned if there is also a result to print, and is thrown if
   * there is none.
   */
  Optional<Failure> run(Restate restate, Output output);
}
