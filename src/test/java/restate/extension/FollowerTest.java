package restate.extension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import restate.error.ErrorCode;
import restate.error.Failure;

class FollowerTest {
  private final List<String> followed = new ArrayList<>();

  @Test
  void itemThatFailsByItselfBlocksNoOther() {
    assertThat(followBoth(ErrorCode.HIVE_FAILED).orElseThrow())
        .hasMessage("first is behind. It broke.\nRun again.");
    assertThat(followed).containsExactly("second");
  }

  @Test
  void faultInTheConfigurationGetsNoAdviceToRunAgain() {
    assertThat(followBoth(ErrorCode.CONFIG).orElseThrow()).hasMessage("first is behind. It broke.");
    assertThat(followed).containsExactly("second");
  }

  @Test
  void lostLockStopsThemAll() {
    assertThatThrownBy(() -> followBoth(ErrorCode.LOCK_LOST)).hasMessage("It broke.");
    assertThat(followed).isEmpty();
  }

  private Optional<Failure> followBoth(ErrorCode first) {
    return Follower.followEach(
        List.of("first", "second"),
        item -> {
          if (item.equals("first")) {
            throw new Failure(first, "It broke.");
          }
          followed.add(item);
        },
        (item, e) -> Follower.leftBehind(e, item + " is behind.", "Run again."));
  }
}
