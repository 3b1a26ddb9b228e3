package restate.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeriodLengthTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void hourThatTheClocksSkippedIsNoGap() {
    assertThat(
            PeriodLength.HOUR
                .between(new PeriodId("2017032601"), new PeriodId("2017032603"), BERLIN)
                .map(PeriodId::digits))
        .containsExactly("2017032601", "2017032603");
  }

  @Test
  void hourThatCameTwiceEndsTheSecondTime() {
    assertThat(PeriodLength.HOUR.end(new PeriodId("2017102902"), BERLIN))
        .isEqualTo("2017-10-29T02:00:00Z");
  }

  @Test
  void minutesMustStartAPeriod() {
    assertThatThrownBy(() -> PeriodLength.parse("15m").period("201701120020"))
        .hasMessageContaining("no period of 15m");
  }

  @ParameterizedTest
  @CsvSource({
    "1h, 2016010100, 2019060105",
    "15m, 201703260100, 201803250315",
    "1d, 20111201, 20120201"
  })
  void rangeIsCountedAndWalkedBackAsItIsWalkedForward(String text, String first, String last) {
    PeriodLength length = PeriodLength.parse(text);
    PeriodRange range = new PeriodRange(new PeriodId(first), new PeriodId(last));
    for (ZoneId zone :
        List.of(
            ZoneOffset.UTC, BERLIN, ZoneId.of("Pacific/Apia"), ZoneId.of("Australia/Lord_Howe"))) {
      List<PeriodId> forward = length.between(range.first(), range.last(), zone).toList();

      assertThat(length.count(range, zone)).isEqualTo(forward.size());
      assertThat(length.backwards(range, zone).toList()).isEqualTo(Lists.reverse(forward));
    }
  }
}
