package restate.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneId;
import org.junit.jupiter.api.Test;

class PeriodLengthTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void hourThatTheClocksSkippedIsNoGap() {
    assertThat(
            PeriodLength.HOUR
                .between(new ProcessTime("2017032601"), new ProcessTime("2017032603"), BERLIN)
                .map(ProcessTime::digits))
        .containsExactly("2017032601", "2017032603");
  }

  @Test
  void hourThatCameTwiceEndsTheSecondTime() {
    assertThat(PeriodLength.HOUR.end(new ProcessTime("2017102902"), BERLIN))
        .isEqualTo("2017-10-29T02:00:00Z");
  }

  @Test
  void minutesMustStartAPeriod() {
    assertThatThrownBy(() -> PeriodLength.parse("15m").period("201701120020"))
        .hasMessageContaining("no period of 15m");
  }
}
