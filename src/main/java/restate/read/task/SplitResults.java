package restate.read.task;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.datafile.staging.StagedFile;
import restate.error.Refusal;
import restate.rows.ReadResult;

/**
 * What a task has made of its splits.
 *
 * @param <S> what the kind of task finds in a split
 * @param files the files of rows that it has written in its folder
 */
record SplitResults<S>(List<Outcome<S>> splits, List<StagedFile> files) {
  /**
   * How reading a split ended. It has a result, or else a refusal, or else it has neither because
   * the part was not separable.
   *
   * @param found what the task had found by then
   */
  record Outcome<S>(@Nullable ReadResult read, @Nullable String refusal, S found) {
    @CanIgnoreReturnValue
    ReadResult readOrRefuse() {
      if (read == null) {
        throw new Refusal(requireNonNull(refusal));
      }
      return read;
    }
  }
}
