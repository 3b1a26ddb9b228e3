package restate.cli;

import restate.failure.Failure;
import java.util.Optional;
/** A command that can be run. */
interface Action {
  /** A failure that goes with a result is returned, and one that leaves no result is thrown. */
  Optional<Failure> run(Restate restate, Output output);
}
