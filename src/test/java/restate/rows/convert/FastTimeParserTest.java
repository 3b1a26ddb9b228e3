package restate.rows.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FastTimeParserTest {
  @ParameterizedTest
  @ValueSource(strings = {"Z", "+05:45", "America/Sao_Paulo"})
  void agreesWithTheGeneralReaderOnAllThatItTakes(String zoneName) {
    ZoneId zone = ZoneId.of(zoneName);
    Random random = new Random(1);
    int taken = 0;
    for (int i = 0; i < 50_000; i++) {
      Instant time =
          Instant.ofEpochSecond(
              random.nextLong(-100_000_000, 9_500_000_000L), random.nextInt(999_999_999));
      StringBuilder text = new StringBuilder(time.toString());
      text.setLength(random.nextInt(17, text.length()));
      text.append(List.of("", "Z", "+02:00", "-17:59").get(random.nextInt(4)));
      if (random.nextBoolean()) {
        text.setCharAt(
            random.nextInt(text.length()), "0123456789-:T .+Z".charAt(random.nextInt(17)));
      }

      long quick = FastTimeParser.time(text.toString().getBytes(UTF_8), 0, text.length(), zone);

      if (quick != FastTimeParser.NONE) {
        assertThat(
                IsoTimes.parse(text.toString())
                    .map(
                        read ->
                            read.local().atZone(read.isLocal() ? zone : read.zone()).toInstant()))
            .as("%s", text)
            .contains(Instant.ofEpochSecond(0, quick));
        taken++;
      }
    }
    assertThat(taken).isGreaterThan(15_000);
  }
}
