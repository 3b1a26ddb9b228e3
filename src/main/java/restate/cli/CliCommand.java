package restate.cli;

import java.util.Optional;
import restate.failure.Failure;

/** A command that can be run. */
interface CliCommand {
  /** A failure that goes with a result is returned, and one that leaves no result is thrown. */
  Optional<Failure> run(Restate restate, Output output);
}
