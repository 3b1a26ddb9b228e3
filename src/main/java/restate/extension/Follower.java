package restate.extension;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Ledger;

/**
 * Keeps something outside the table up to date with the ledger. Each run has its own followers, and
 * calls them under its lock.
 */
public interface Follower {
  /**
   * Fails if rows must not be loaded, because this follower could not process them. It is called
   * again whenever the run has yielded the lock and taken it back.
   */
  default void beforeLoad(RunContext context) {}

  /** Is called before {@code expire} removes anything, and may stop it by failing. */
  default void beforeExpiry(RunContext context) {}

  /** Is called after an intent is recorded and before any row changes, except in a dry run. */
  default void beforeChange(Ledger ledger) {}

  /** Catches up at the end of a run, even if the run changed nothing or failed. */
  void follow(RunContext context);

  /** Returns true if runs that only write to the ledger must skip this follower. */
  default boolean needsTable() {
    return true;
  }

  /**
   * Returns a failure in the words of the follower that it has left behind.
   *
   * @param retry is added if running again may help
   */
  static Failure leftBehind(Failure cause, String what, String retry) {
    return new Failure(
        cause.code(),
        what + " " + cause.getMessage() + (cause.code().affectsOneStep() ? "\n" + retry : ""),
        cause);
  }

  /**
   * Follows each item, and returns the failures as one. An item that fails for a reason of its own
   * blocks no other. Any other failure, such as a lost lock, is thrown at once.
   */
  static <T> Optional<Failure> followEach(
      List<T> items, Consumer<T> step, BiFunction<T, Failure, Failure> explain) {
    List<Failure> failures = new ArrayList<>();
    for (T item : items) {
      try {
        step.accept(item);
      } catch (Failure e) {
        if (!e.code().affectsOneStep() && e.code().exitStatus() != ErrorCode.CONFIG.exitStatus()) {
          throw e;
        }
        failures.add(explain.apply(item, e));
      }
    }
    return failures.isEmpty() ? Optional.empty() : Optional.of(Failure.ofAll(failures));
  }
}
