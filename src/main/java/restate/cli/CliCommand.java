package restate.cli;

import java.util.Optional;
import restate.error.Failure;

/** A command that can be run. */
public interface CliCommand {
  /** A failure that goes with a result is returned, and one that leaves no result is thrown. */
  Optional<Failure> run(Restate restate, Output output);
}
