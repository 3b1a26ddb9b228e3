package restate.rows.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Random;

/** Seeded values that are mostly usual, with the edges of each type among them. */
abstract class RandomValues {
  static final int ROWS = 120;

  static final List<String> TEXTS =
      List.of(
          "play",
          "play",
          "",
          "ab ",
          "é",
          "日本😀",
          "a\"b\\c/\n",
          "7",
          "1.234",
          "null",
          "true",
          "2017-01-11",
          "1/2/2017",
          "{\"a\":1}",
          "[1]");
  final Random random;

  RandomValues(Random random) {
    this.random = random;
  }

  long whole(String field) {
    long millis =
        random.nextInt(20) == 0
            ? random.nextLong(-90_000_000_000_000L, 90_000_000_000_000L)
            : 1_484_168_503_588L + random.nextInt(20_000_000);
    return switch (field) {
      case "time" -> millis;
      case "at", "dt" -> millis * 1_000 + random.nextInt(2);
      case "day" ->
          random.nextInt(20) == 0 ? random.nextInt(-800_000, 3_000_000) : random.nextInt(20_000);
      default ->
          random.nextBoolean()
              ? random.nextInt(-2, 9)
              : pick(
                  List.of(
                      millis,
                      millis / 1_000,
                      Long.MIN_VALUE,
                      Long.MAX_VALUE,
                      -128L,
                      random.nextLong() >> random.nextInt(64)));
    };
  }

  double fraction() {
    return random.nextInt(8) == 0
        ? pick(List.of(-0.0, Double.NaN, Double.POSITIVE_INFINITY, 1e300, 1e-300, 7.0))
        : random.nextBoolean() ? random.nextGaussian() : random.nextInt(100_000) / 1_000.0;
  }

  byte[] bytes(String field) {
    if (field.equals("key")) {
      return pick(List.of("a", "b", "A")).getBytes(UTF_8);
    }
    return random.nextInt(30) == 0 ? new byte[] {'a', (byte) 0xff} : pick(TEXTS).getBytes(UTF_8);
  }

  boolean isNull() {
    return random.nextInt(8) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
