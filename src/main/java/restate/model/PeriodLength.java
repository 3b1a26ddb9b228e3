package restate.model;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How much time one period covers: a day, an hour, or minutes that divide an hour. */
public record PeriodLength(int minutes) {
  public static final PeriodLength HOUR = new PeriodLength(60);
  public static final PeriodLength DAY = new PeriodLength(1440);

  public PeriodLength {
    if (minutes != 1440 && (minutes < 1 || 60 % minutes != 0)) {
      throw new IllegalArgumentException("use 1d, 1h, or minutes that divide an hour, such as 15m");
    }
  }

  public static PeriodLength parse(String text) {
    Duration length = Durations.parse(text);
    boolean usable = length.toSecondsPart() == 0 && length.toDays() <= 1;
    return new PeriodLength(usable ? (int) length.toMinutes() : 0);
  }

  /** Returns the format of a period's name, such as {@code YYYYMMDDHH}. */
  public String shape() {
    return minutes < 60 ? "YYYYMMDDHHMM" : minutes == 60 ? "YYYYMMDDHH" : "YYYYMMDD";
  }

  /** Parses a period's name, or throws an {@link IllegalArgumentException} with the reason. */
  public PeriodId period(String digits) {
    if (digits.length() != shape().length()) {
      throw new IllegalArgumentException("periods of " + this + " are written " + shape());
    }
    PeriodId period = new PeriodId(digits);
    if (period.start().getMinute() % minutes != 0) {
      throw new IllegalArgumentException("no period of " + this + " starts at that minute");
    }
    return period;
  }

  public PeriodId containing(Instant time, ZoneId zone) {
    LocalDateTime local = time.atZone(zone).toLocalDateTime();
    return new PeriodId(
        Digits.format(local.minusMinutes(local.getMinute() % minutes), shape().length()));
  }

  /** Returns the end of the period. If clocks were set back during it, this is the later end. */
  public Instant end(PeriodId period, ZoneId zone) {
    LocalDateTime lastMinute = period.start().plusMinutes(minutes - 1L);
    return lastMinute.atZone(zone).withLaterOffsetAtOverlap().toInstant().plusSeconds(60);
  }

  /** Returns every period from first to last, except those that the zone's clocks skipped. */
  public Stream<PeriodId> between(PeriodId first, PeriodId last, ZoneId zone) {
    LocalDateTime end = last.start();
    return Stream.iterate(first.start(), at -> !at.isAfter(end), at -> at.plusMinutes(minutes))
        .filter(at -> !wasSkipped(at, zone))
        .map(at -> new PeriodId(Digits.format(at, shape().length())));
  }

  /** Returns the same periods as {@link #between}, from last to first. */
  public Stream<PeriodId> backwards(PeriodRange range, ZoneId zone) {
    return Stream.iterate(
        range.last(),
        period -> period.compareTo(range.first()) >= 0,
        period -> neighbour(period, -minutes, zone));
  }

  /** Counts the periods that {@link #between} returns, without iterating over them. */
  public long count(PeriodRange range, ZoneId zone) {
    LocalDateTime first = range.first().start();
    LocalDateTime last = range.last().start();
    long count = ChronoUnit.MINUTES.between(first, last) / minutes + 1;
    ZoneRules rules = zone.getRules();
    for (ZoneOffsetTransition change = rules.nextTransition(range.first().start(zone));
        change != null && !change.getDateTimeBefore().isAfter(last);
        change = rules.nextTransition(change.getInstant())) {
      LocalDateTime end = change.getDateTimeAfter();
      LocalDateTime from =
          first.plusMinutes(
              ChronoUnit.MINUTES.between(first, change.getDateTimeBefore()) / minutes * minutes);
      count -=
          Stream.iterate(from, at -> at.isBefore(end), at -> at.plusMinutes(minutes))
              .filter(at -> wasSkipped(at, zone))
              .count();
    }
    return count;
  }

  /** Returns the gaps between the given periods, which must be in order. */
  public List<PeriodRange> missing(List<PeriodId> periods, ZoneId zone) {
    List<PeriodRange> gaps = new ArrayList<>();
    long expected = 0;
    for (int i = 0; i < periods.size(); i++) {
      long start = periods.get(i).start().toEpochSecond(ZoneOffset.UTC);
      if (i > 0 && start != expected) {
        PeriodId first = neighbour(periods.get(i - 1), minutes, zone);
        if (first.compareTo(periods.get(i)) < 0) {
          gaps.add(new PeriodRange(first, neighbour(periods.get(i), -minutes, zone)));
        }
      }
      expected = start + minutes * 60L;
    }
    return gaps;
  }

  private PeriodId neighbour(PeriodId period, int stride, ZoneId zone) {
    LocalDateTime at = period.start().plusMinutes(stride);
    while (wasSkipped(at, zone)) {
      at = at.plusMinutes(stride);
    }
    return new PeriodId(Digits.format(at, shape().length()));
  }

  private boolean wasSkipped(LocalDateTime start, ZoneId zone) {
    return !exists(start, zone) && !exists(start.plusMinutes(minutes - 1L), zone);
  }

  private static boolean exists(LocalDateTime time, ZoneId zone) {
    return !zone.getRules().getValidOffsets(time).isEmpty();
  }

  @Override
  public String toString() {
    return Durations.format(Duration.ofMinutes(minutes));
  }
}
