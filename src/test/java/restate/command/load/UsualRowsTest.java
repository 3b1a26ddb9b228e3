package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.testing.Event;

class UsualRowsTest {
  /** Night is a twentieth of day, and a weekend a tenth of a weekday. */
  private static long rhythm(LocalDateTime start) {
    long rows = start.getHour() < 6 ? 100 : 2_000;
    return start.getDayOfWeek().getValue() > 5 ? rows / 10 : rows;
  }

  @Test
  void nightsAndWeekendsAreNeverUnusualWhereverTheFeedBegins() {
    for (int first = 0; first < 7 * 24; first += 5) {
      Map<PeriodId, Long> loaded = new HashMap<>();
      UsualRows usual =
          new UsualRows(PeriodLength.HOUR, period -> Optional.ofNullable(loaded.get(period)));
      for (int index = first; index < first + 15 * 24; index++) {
        PeriodId period = new PeriodId(Event.period(index));
        long rows = rhythm(period.start());

        assertThat(usual.of(period).orElse(0L))
            .as("%s, begun at %d", period, first)
            .isBetween(index < first + 7 * 24 ? 0 : rows, rows);
        loaded.put(period, rows);
      }
    }
  }

  @Test
  void oneSpikeOrOutageDoesNotMoveIt() {
    Map<String, Long> weeks = Map.of("2017010510", 1L, "2016122910", 90_000L, "2016122210", 100L);

    assertThat(
            new UsualRows(
                    PeriodLength.HOUR, period -> Optional.ofNullable(weeks.get(period.digits())))
                .of(new PeriodId("2017011210")))
        .contains(100L);
  }
}
