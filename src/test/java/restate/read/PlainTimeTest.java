package restate.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PlainTimeTest {
  @Test
  void agreesWithTheGeneralParserOnEverythingThatItTakes() {
    Random random = new Random(1);
    int taken = 0;
    for (int i = 0; i < 50_000; i++) {
      Instant time =
          Instant.ofEpochSecond(
              random.nextLong(-62_135_596_800L, 253_402_300_799L), random.nextInt(1_000_000_000));
      StringBuilder text = new StringBuilder(time.toString());
      text.setLength(random.nextInt(17, text.length()));
      text.append(random.nextBoolean() ? "Z" : "");
      if (random.nextBoolean()) {
        text.setCharAt(
            random.nextInt(text.length()), "0123456789-:T .+Z".charAt(random.nextInt(17)));
      }

      Instant quick = PlainTime.parse(text.toString(), true);

      if (quick != null) {
        assertThat(IsoTimes.fromHive(text.toString())).as("%s", text).contains(quick);
        taken++;
      }
    }
    assertThat(taken).isGreaterThan(15_000);
  }

  @Test
  void leavesATimeWithoutAnOffsetToTheZone() {
    assertThat(PlainTime.parse("2017-01-11 21:01:43", false)).isNull();
  }
}
