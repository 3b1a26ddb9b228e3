package restate.extension.completeness.senders;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.PeriodId;
import restate.testing.Event;

/** Which senders some names show, and which of their absences count. */
class SenderNamesTest {
  private static final int PERIODS = 80;

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <P>-<S>.txt | ams fra | ams fra
          <P>-<S>-00001.txt | ams fra | ams fra
          <S>_<P>_<R>.gz | web_01 web_02 | web_01 web_02
          <P>-web-<S>.log | 01 02 03 | web-01 web-02 web-03
          <P>.<S>.example.com.log | web1 web2 | web1 web2
          <S><P>.log | web db | db web
          <P>-ip-<S>.log | 10-0-3-7 10-0-3-9 10-0-4-7 | ip-10-0-3-7 ip-10-0-3-9 ip-10-0-4-7
          clicks/year=<Y>/month=<M>/day=<D>/hour=<H>/clicks+<S>+<N>.json | 0 1 2 | clicks+0 clicks+1 clicks+2
          clicks/dt=<Y>-<M>-<D>/hr=<H>/1_<S>_<N> | 0 1 | 1_0 1_1
          region=<S>/dt=<Y>-<M>-<D>/hr=<H>/part-00000-<U>-c000.snappy.parquet | eu us | region=eu region=us
          <S>/FlumeData.<N> | a1 a2 | a1 a2
          <Y>/<M>/<D>/<H>/<S>-1-<Y>-<M>-<D>-<H>-<R>-<R>-<U> | clicks views | clicks-1 views-1
          CloudTrail/<S>/<Y>/<M>/<D>/1234_CloudTrail_<S>_<Y><M><D>T<H><R>Z_<U>.json.gz | eu-west-1 us-east-2 | eu-west-1 us-east-2
          <Y>/<M>/<D>/12_elb_us-east-2_app.lb.7f_<Y><M><D>T<H>05Z_<S>_<U>.log.gz | 52.1.2.3 3.4.5.6 | 3.4.5.6 52.1.2.3
          <D>.<M>.<Y>/<S>.<H>h.csv | ams fra | ams fra
          <P>-<S>.txt | 00001 00002 | ''
          <P>-<S>.txt | 1 2 3 | ''
          <P>/part-<S>-<U>.parquet | 0000 0001 | ''
          <P>-<U>.gz | a b c d e f | ''
          <Y>/<M>/<D>/<H>/clicks-1-<Y>-<M>-<D>-<H>-<S>-11-<U> | 04 09 14 | ''
          """)
  void sendersAreWhatRecurs(String template, String parts, String expected) {
    Splitter words = Splitter.on(' ').omitEmptyStrings();
    Senders senders =
        find(
            period ->
                words.splitToStream(parts).map(part -> file(path(template, period, part), 50)));

    assertThat(senders.names()).isEqualTo(words.splitToList(expected));
    assertThat(senders.missing()).isEmpty();
  }

  @Test
  void numbersWhoseLastComesAndGoesAreRunning() {
    Senders senders =
        find(
            period ->
                numbered(
                    "ams-", IntStream.rangeClosed(1, period < 75 ? 3 + random.nextInt(2) : 1), 50));

    assertThat(senders.names()).isEmpty();
  }

  @Test
  void numbersWithAHoleAreSenders() {
    assertThat(
            missing(
                period ->
                    numbered("", period < 75 ? IntStream.of(1, 2, 3) : IntStream.of(1, 3), 50)))
        .containsExactly("2");
  }

  @Test
  void lastOfTheNumberedHostsIsMissed() {
    assertThat(missing(period -> numbered("web-", IntStream.range(0, period < 75 ? 4 : 3), 50)))
        .containsExactly("web-3");
  }

  @Test
  void hostWhoseLoadOthersTakeIsNotMissed() {
    assertThat(
            missing(
                period ->
                    numbered(
                        "web-", IntStream.range(0, period < 60 ? 4 : 3), period < 60 ? 30 : 40)))
        .isEmpty();
  }

  @Test
  void renamedHostIsNotMissedHoweverUnevenTheFeed() {
    assertThat(
            missing(
                period ->
                    named(100 + random.nextInt(300), "ams", "fra", period < 60 ? "lon" : "lhr")))
        .isEmpty();
  }

  @Test
  void renamedHostDoesNotStandInForAnotherThatIsDown() {
    Senders senders =
        find(
            period ->
                Stream.concat(
                    named(100 + random.nextInt(300), "ams", period < 60 ? "lon" : "lhr"),
                    period < 50 ? named(200, "fra") : named(0)));

    assertThat(senders.missing()).extracting(Senders.Missing::name).containsExactly("fra");
    assertThat(senders.awaited(PERIODS - 1)).isPositive();
  }

  @Test
  void hostsThatComeAndGoAreMissedOnlyIfTheTotalFalls() {
    IntFunction<IntStream> alive = period -> IntStream.range(period / 4, period / 4 + 5);

    assertThat(missing(period -> numbered("ip-10-0-3-", alive.apply(period), 100))).isEmpty();
    assertThat(
            missing(
                period ->
                    numbered(
                        "ip-10-0-3-",
                        alive.apply(period).filter(host -> host != 19 || period < 77),
                        100)))
        .containsExactly("ip-10-0-3-19");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void youngHostIsMissedIfTheTotalFallsWithIt(int age) {
    IntFunction<IntStream> alive =
        period ->
            IntStream.range(period / 4, period / 4 + 5)
                .filter(host -> host != 22 || period < 72 + age);

    assertThat(missing(period -> numbered("ip-10-0-3-", alive.apply(period), 100)))
        .containsExactly("ip-10-0-3-22");
  }

  @Test
  void fleetThatShrinksWhileTheTotalHoldsMissesNobody() {
    assertThat(
            missing(
                period ->
                    numbered(
                        "ip-10-0-3-",
                        IntStream.range(period / 4 + (period < 70 ? 0 : 1), period / 4 + 5),
                        period < 70 ? 100 : 125)))
        .isEmpty();
  }

  @Test
  void senderIsMissedThoughAnotherOutageHasBentTheTotals() {
    assertThat(
            missing(
                period ->
                    Stream.of(
                            named(100, "ams"),
                            period < 71 || period > 73 ? named(300, "fra") : named(0),
                            period < 74 ? named(300, "lon") : named(0))
                        .flatMap(files -> files)))
        .containsExactlyInAnyOrder("fra", "lon");
  }

  @Test
  void anyAttendanceGivesCountsThatAreNotNegative() {
    for (int feed = 0; feed < 30; feed++) {
      int lifetime = 1 + random.nextInt(40);
      int rarity = 2 + random.nextInt(60);
      Senders senders =
          find(
              period ->
                  IntStream.range(period / lifetime, period / lifetime + 4)
                      .filter(host -> host == period / lifetime + 1 || random.nextInt(rarity) > 0)
                      .mapToObj(host -> file("ip-10-0-3-" + host, 1 + random.nextInt(rarity * 9))));

      assertThat(senders.corrected().values())
          .allSatisfy(hours -> assertThat(hours.values()).allMatch(rows -> rows > 0));
    }
  }

  @Test
  void smallSenderThatOftenHasNothingIsNotMissed() {
    assertThat(
            missing(
                period ->
                    Stream.concat(
                        named(100, "ams", "fra"),
                        period < 70 && random.nextInt(4) > 0 ? named(20, "lab") : named(0))))
        .isEmpty();
  }

  @Test
  void senderOfTheDayIsMissedOnlyByDay() {
    List<Senders.Missing> missing =
        find(period ->
                period % 24 >= 8 && period % 24 < 20 && period < 65
                    ? named(100, "ams", "office")
                    : named(100, "ams"))
            .missing();

    assertThat(missing)
        .singleElement()
        .satisfies(office -> assertThat(office.lacks()).containsOnlyKeys(65L, 66L, 67L));
  }

  @Test
  void senderThatFailsAgainAndAgainStaysMissed() {
    assertThat(
            missing(
                period ->
                    period > 70 && period % 2 == 0 ? named(100, "ams") : named(100, "ams", "lon")))
        .containsExactly("lon");
  }

  @Test
  void lateSenderHoldsTheHoursThatItWouldHaveFilled() {
    List<Delivery> deliveries = new ArrayList<>();
    for (long period = 0; period < PERIODS; period++) {
      boolean sent = period < PERIODS - 1;
      deliveries.add(
          new Delivery(
              new PeriodId(Event.period((int) period)),
              period,
              0,
              (sent ? named(100, "ams", "ship") : named(100, "ams")).toList(),
              sent ? Map.of(period, 100L, period - 6, 100L) : Map.of(period, 100L)));
    }
    Senders senders = find(deliveries);

    assertThat(senders.awaited(PERIODS - 7)).isGreaterThan(95);
    assertThat(senders.awaited(PERIODS - 1)).isLessThan(5);
  }

  private List<String> missing(IntFunction<Stream<Delivery.File>> files) {
    return find(files).missing().stream().map(Senders.Missing::name).toList();
  }

  private static Senders find(IntFunction<Stream<Delivery.File>> files) {
    List<Delivery> deliveries = new ArrayList<>();
    for (int period = 0; period < PERIODS; period++) {
      List<Delivery.File> own = files.apply(period).toList();
      long rows = own.stream().mapToLong(Delivery.File::records).sum();
      deliveries.add(
          new Delivery(
              new PeriodId(Event.period(period)), period, 0, own, Map.of((long) period, rows)));
    }
    return find(deliveries);
  }

  private static Senders find(List<Delivery> deliveries) {
    return Senders.of(deliveries, new Senders.Rules(48, 1, Optional.empty(), Map.of()));
  }

  private static Stream<Delivery.File> named(long records, String... senders) {
    return Stream.of(senders).map(sender -> file("2017011200-" + sender + ".txt", records));
  }

  private static Stream<Delivery.File> numbered(String prefix, IntStream numbers, long records) {
    return named(records, numbers.mapToObj(number -> prefix + number).toArray(String[]::new));
  }

  private static Delivery.File file(String path, long records) {
    return new Delivery.File(path, records);
  }

  private String path(String template, int period, String sender) {
    String digits = Event.period(period);
    return template
        .replace("<P>", digits)
        .replace("<Y>", digits.substring(0, 4))
        .replace("<M>", digits.substring(4, 6))
        .replace("<D>", digits.substring(6, 8))
        .replace("<H>", digits.substring(8))
        .replace("<S>", sender)
        .replace("<R>", "" + random.nextInt(10, 60))
        .replace("<N>", String.format(Locale.ROOT, "%013d", 1_000L * period + random.nextInt(999)))
        .replace("<U>", new UUID(random.nextLong(), random.nextLong()).toString());
  }
}
