package restate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Delimited files whose lines are mostly plain, with every kind of odd one in among them. */
public final class MessyFiles {
  public static final String COLUMNS =
      "columns: {s: string, event_time: timestamp, b: boolean, t: tinyint, h: smallint, i: int,"
          + " l: bigint, f: float, d: double, m: 'decimal(7,3)', v: varchar(4), c: char(3), day: date,"
          + " at: timestamp}\n";

  private static final String HEADER = "s event_time b t h i l f d m v c day at";
  private static final List<String> ODD =
      List.of(
          "",
          " ",
          "\\N",
          "NULL",
          "null",
          "-",
          "+1",
          "007",
          "-0",
          "-0.0",
          "1.",
          ".5",
          "1.0",
          "1.234",
          "1,5",
          "1e3",
          "NaN",
          "127",
          "-128",
          "128",
          "32768",
          "2147483648",
          "9223372036854775807",
          "9223372036854775808",
          "9999.9999",
          "10000",
          "TRUE",
          "t",
          "yes",
          "ab ",
          "abcde",
          "é",
          "JOSÉ",
          "Aŋ",
          "日本語",
          "😀",
          "\uFFFD",
          "\uFEFFx",
          "a\rb",
          "a\"b",
          "\"q\"",
          "\"\"",
          "\"\\N\"",
          "\"1\"",
          "\"a\"\"b\"",
          "\"a\"b",
          "x\u0001y",
          "\u2028",
          "2016-02-29",
          "2017-02-29",
          "2017-04-31",
          "2017-1-1",
          "1969-12-31",
          "2100-02-29",
          "2017-01-11T24:00:00Z",
          "2017-01-11T21:60:00",
          "2017-01-11T21:01:60Z",
          "2017-02-30T10:00:00Z",
          "2017-01-11T23:01:43+02:00",
          "2017-01-11T19:01:43.5-02:30",
          "2017-01-11T21:01:43+19:00",
          "2017-01-11T21:01",
          "2017-01-11T21:01:43.",
          "2017-01-11T21:01:43.1234567891Z",
          "2017-01-11t21:01:43z",
          " 2017-01-11T21:01:43Z",
          "\"2017-01-11T21:01:43Z\"",
          "1484168503",
          "1484168503588",
          "2017011121",
          "2017-01-12T01:00:00Z",
          "2017-01-12T01:00:00.001Z");

  private final Random random;

  public MessyFiles(Random random) {
    this.random = random;
  }

  /** With runaway quotes, some records span lines, and some quotes are never closed. */
  public byte[] file(int lines, String delimiter, boolean runawayQuotes) {
    String ending = random.nextInt(3) == 0 ? "\r\n" : "\n";
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes((random.nextInt(3) == 0 ? "\uFEFF" : "").getBytes(UTF_8));
    if (random.nextBoolean()) {
      out.writeBytes((HEADER.replace(" ", delimiter) + ending).getBytes(UTF_8));
    }
    for (int line = 0; line < lines; line++) {
      List<String> fields = plainFields();
      if (random.nextInt(4) == 0) {
        fields.set(random.nextInt(fields.size()), pick(ODD));
      }
      switch (random.nextInt(120)) {
        case 0 -> fields.clear();
        case 1 -> fields.remove(fields.size() - 1);
        case 2 -> fields.add("extra");
        case 3 -> out.write(0xff);
        case 4 -> fields.set(0, runawayQuotes ? "\"open" : "\r");
        case 5 ->
            fields.set(0, runawayQuotes ? "\"two" + ending + "lines\"" : "\"a" + delimiter + "\"");
        case 6 -> fields.set(0, runawayQuotes ? "close\"" : "");
        default -> {}
      }
      out.writeBytes((String.join(delimiter, fields) + ending).getBytes(UTF_8));
    }
    out.writeBytes(
        (String.join(delimiter, plainFields()) + (random.nextBoolean() ? ending : ""))
            .getBytes(UTF_8));
    return out.toByteArray();
  }

  private List<String> plainFields() {
    Instant time = Instant.parse("2017-01-11T20:00:00Z").plusMillis(random.nextInt(10_000_000));
    Instant other =
        Instant.ofEpochSecond(random.nextLong(4_000_000_000L), random.nextInt(999_999_999));
    return new ArrayList<>(
        List.of(
            pick(List.of("play", "Grüße", "with space", "back\\slash")),
            random.nextBoolean()
                ? time.toString()
                : time.toString().replace('T', ' ').replace("Z", ""),
            pick(List.of("true", "false", "0", "1")),
            "" + (byte) random.nextInt(100),
            "" + random.nextInt(-29_999, 30_000),
            "" + random.nextInt(-1_999_999_999, 2_000_000_000),
            "" + (random.nextLong() >> random.nextInt(4, 64)),
            fraction(random.nextInt(1, 10), random.nextInt(10)),
            fraction(random.nextInt(1, 19), random.nextInt(19)),
            fraction(4, random.nextInt(4)),
            pick(List.of("a", "abcd", "")),
            pick(List.of("a", "abc", " b")),
            other.toString().substring(0, 10),
            other.toString()));
  }

  private String fraction(int digits, int scale) {
    long bound = BigInteger.TEN.pow(digits).longValue();
    return BigDecimal.valueOf(random.nextLong(-bound, bound), scale).toPlainString();
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
