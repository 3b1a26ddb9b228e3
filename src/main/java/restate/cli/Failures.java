package restate.cli;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** Turns whatever a command throws into a failure that can be printed. */
final class Failures {
  private Failures() {}

  static Optional<Failure> caught(Supplier<Optional<Failure>> command) {
    try {
      return command.get();
    } catch (CommandLine.ParameterException e) {
      return Optional.of(usage(e));
    } catch (Failure e) {
      return Optional.of(e);
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      return Optional.of(new Failure(ErrorCode.BUG, "This is a bug in restate: " + e, e));
    } catch (OutOfMemoryError e) {
      return Optional.of(
          new Failure(
              ErrorCode.OUT_OF_MEMORY,
              "Out of memory. Run it again with more: RESTATE_OPTS=-Xmx4g",
              e));
    }
  }

  /** Each library turns an interrupt into a different exception, so any failure counts as one. */
  static Failure afterSignal(Failure failure) {
    return failure.code() == ErrorCode.INTERRUPTED ? failure : stopped(failure);
  }

  static Failure stopped(@Nullable Throwable cause) {
    return new Failure(
        ErrorCode.INTERRUPTED, "Stopped by a signal. Run the command again to finish.", cause);
  }

  private static Failure usage(CommandLine.ParameterException e) {
    List<String> near =
        e instanceof CommandLine.UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    return new Failure(
        ErrorCode.USAGE,
        Wording.printable(String.valueOf(e.getMessage()))
            + (near.isEmpty() ? "" : "\nDid you mean " + near.get(0) + "?")
            + "\nSee: "
            + e.getCommandLine().getCommandSpec().qualifiedName()
            + " --help");
  }
}
