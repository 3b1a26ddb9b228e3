package restate.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import restate.failure.Refusal;
import restate.failure.Wording;
import restate.read.Reject;

/** The rows of one period that could not be read. */
final class BadRows implements Consumer<Reject> {
  private static final int SHOWN = 5;

  /** Reading on would only delay the refusal of a file that is wholly bad. */
  private static final int MOST_COUNTED = 10_000;

  private final List<Reject> first = new ArrayList<>();
  private long count;

  @Override
  public void accept(Reject reject) {
    if (count++ < SHOWN) {
      first.add(reject);
    }
    if (count == MOST_COUNTED) {
      throw refusal("At least ");
    }
  }

  void refuseIfAny() {
    if (count > 0) {
      throw refusal("");
    }
  }

  private Refusal refusal(String qualifier) {
    return new Refusal(
        first.stream().map(Reject::toString).collect(joining("\n"))
            + "\n"
            + qualifier
            + Wording.count(count, "bad row")
            + " in all. Correct the file, or set it aside: restate skip "
            + Wording.shellWord(first.get(0).file())
            + " --reason TEXT",
        count);
  }
}
