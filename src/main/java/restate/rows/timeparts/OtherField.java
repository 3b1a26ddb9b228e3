package restate.rows.timeparts;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Range;
import com.google.common.primitives.Doubles;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import restate.format.TimeWords;
import restate.model.LocalTimeRules;
import restate.model.PeriodLength;
import restate.model.WrittenTime;
import restate.model.ZoneNames;
import restate.rows.convert.TimeParser;
import restate.rows.timeparts.DetachedPart.Kind;
import restate.rows.timeparts.DetachedPart.Verdict;

/**
 * Judges whether one field is a part of the event time, by what its values would do to the times.
 */
final class OtherField {
  static final String HALF = "[AaPp]\\.?[Mm]\\.?";

  private static final int ENOUGH = 200;
  private static final int QUARTER_HOUR = 900;
  private static final Duration FARTHEST_ZONE = Duration.ofHours(14);

  /** Rows are likelier to be this late than to be half a day off. */
  private static final Duration LATE = Duration.ofHours(5);

  private static final Pattern HALF_OF_DAY = Pattern.compile(HALF);

  private static final Pattern CLOCK =
      Pattern.compile("(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9].*)?");

  /** Matches the offsets that are as likely to be plain numbers. */
  private static final Pattern NUMBER_LIKE = Pattern.compile("[+-][1-9][0-9]?|-1[0-9]{3}");

  private final Map<Kind, Shifts> shifts = new EnumMap<>(Kind.class);
  private final List<String> path;
  private final Time time;
  private final String name;
  private final boolean saysTimeZone;
  private final boolean saysZoneOrOffset;
  private boolean adjacent;
  private boolean attached;
  private boolean plainlyZones;
  private boolean unreadable;
  private boolean zoneNames;
  private boolean minutes;

  /**
   * How the event time is read.
   *
   * @param name the name of its last field
   * @param isTimestamp whether its column is known to be a timestamp
   * @param named whether the fields' names mean anything
   * @param parsers the ways in which another field may spell a time
   */
  record Time(
      String name,
      boolean joined,
      boolean isTimestamp,
      boolean named,
      ZoneId zone,
      LocalTimeRules rules,
      List<TimeParser> parsers) {}

  /** Whose zone a field seems to hold, by its name and its place. */
  private enum Owner {
    THE_TIME,
    ANOTHER,
    UNKNOWN
  }

  OtherField(List<String> path, Time time) {
    this.path = path;
    this.time = time;
    this.name = time.named() ? String.join(".", path) : "";
    this.saysTimeZone = TimeWords.saysTimeZone(name);
    this.saysZoneOrOffset = TimeWords.saysZoneOrOffset(name);
    shifts.put(Kind.HALF_OF_DAY, new Shifts());
    if (time.isTimestamp() && isOfSameEvent()) {
      shifts.put(Kind.TIME_OF_DAY, new Shifts());
    }
    shifts.put(Kind.ZONE, new Shifts());
    if (!isCalledLocal() && (isOfSameEvent() || TimeWords.saysLocal(time.name()))) {
      shifts.put(Kind.UTC_TIME, new Shifts());
    }
  }

  /** Counts a value. It is attached if nothing but a space sets it apart from the time. */
  void add(Object value, TimedRecord record, boolean isAttached) {
    adjacent |= path.isEmpty() || path.equals(record.next());
    attached |= isAttached;
    shifts.forEach(
        (kind, counts) -> {
          if (!counts.isHopeless() && (kind == Kind.TIME_OF_DAY) == record.isDate()) {
            count(kind, counts, value, record);
          }
        });
  }

  /** Returns true for a zone that has made little difference so far, since a later record's may. */
  boolean needsMoreRecords() {
    Shifts counts = requireNonNull(shifts.get(Kind.ZONE));
    return (plainlyZones || saysTimeZone)
        && !time.rules().zoneGiven()
        && counts.isUsual()
        && counts.moved() < ENOUGH;
  }

  boolean isCalledLocal() {
    return TimeWords.saysLocal(name) && !saysTimeZone;
  }

  /**
   * Returns what the field is. If another time is called local, a zone is likely to be that one's.
   */
  List<DetachedPart> parts(boolean localElsewhere) {
    List<DetachedPart> parts = new ArrayList<>();
    shifts.forEach(
        (kind, counts) -> {
          if (attached ? counts.isCommon() : counts.isUsual()) {
            Kind shown = kind == Kind.ZONE && unreadable ? Kind.UNREADABLE_ZONE : kind;
            verdict(kind, counts, localElsewhere)
                .map(verdict -> new DetachedPart(shown, path, verdict, counts.moved() > 0))
                .ifPresent(parts::add);
          }
        });
    return parts;
  }

  private void count(Kind kind, Shifts counts, Object value, TimedRecord record) {
    String text = TimedRecord.text(value);
    LocalDateTime local = record.local();
    boolean isPart =
        kind == Kind.ZONE
            ? isZone(text)
            : kind == Kind.TIME_OF_DAY && CLOCK.matcher(text).matches();
    Optional<Instant> with =
        switch (kind) {
          case TIME_OF_DAY -> Optional.empty();
          case HALF_OF_DAY -> withHalf(text, record);
          case UTC_TIME -> sameMoment(value, local);
          default -> isPart ? withZone(text, record) : Optional.empty();
        };
    if (isPart || with.isPresent()) {
      Duration late =
          kind == Kind.HALF_OF_DAY && !TimeWords.saysHalfOfDay(name) ? LATE : Duration.ZERO;
      Optional<Range<Instant>> period =
          record
              .period()
              .filter(any -> !time.rules().period().equals(PeriodLength.DAY))
              .map(time.rules()::span)
              .map(span -> Range.closed(span.lowerEndpoint().minus(late), span.upperEndpoint()));
      counts.add(text, placed(local, time.zone(), record), with, period);
    } else {
      counts.addOther();
    }
  }

  /** Of an hour that occurs twice, the second is meant if the period starts after the first. */
  private Instant placed(LocalDateTime local, ZoneId zone, TimedRecord record) {
    ZonedDateTime first = local.atZone(zone);
    Optional<Instant> start = record.period().map(period -> period.start(time.rules().nameZone()));
    boolean isSecond = start.isPresent() && start.get().isAfter(first.toInstant());
    return (isSecond ? first.withLaterOffsetAtOverlap() : first).toInstant();
  }

  private Optional<Instant> withHalf(String text, TimedRecord record) {
    LocalDateTime local = record.local();
    int hour = local.getHour();
    if (hour < 1 || hour > 12 || !HALF_OF_DAY.matcher(text).matches()) {
      return Optional.empty();
    }
    int ofDay = hour % 12 + (Character.toUpperCase(text.charAt(0)) == 'P' ? 12 : 0);
    return Optional.of(placed(local.withHour(ofDay), time.zone(), record));
  }

  private Optional<Instant> withZone(String text, TimedRecord record) {
    return ZoneNames.meaning(text, record.local(), time.zone())
        .or(() -> countedOffset(text).filter(any -> !time.rules().zoneGiven()))
        .map(meant -> placed(record.local(), meant, record));
  }

  private boolean isZone(String text) {
    boolean hinted = saysTimeZone || saysZoneOrOffset;
    if (text.equals("-1") && !saysTimeZone) {
      // This is a common number and a rare offset, and would fit any file that is an hour late.
      return false;
    } else if (!ZoneNames.isZone(text)) {
      return isZoneInAnotherForm(text, hinted);
    }
    boolean weak = ZoneNames.isAlsoAWord(text) || NUMBER_LIKE.matcher(text).matches();
    boolean mayBeACode = CharMatcher.forPredicate(Character::isLetter).matchesAllOf(text);
    zoneNames |= !text.matches(ZoneNames.OFFSET) && !text.matches("UTC|GMT|Z");
    plainlyZones |= !weak && (hinted || adjacent || !mayBeACode);
    return hinted || adjacent || !weak;
  }

  private boolean isZoneInAnotherForm(String text, boolean hinted) {
    boolean counted = hinted && countedOffset(text).isPresent();
    plainlyZones |= counted && text.startsWith("-");
    minutes |= counted && Double.parseDouble(text) > FARTHEST_ZONE.toHours();
    unreadable |= counted || saysTimeZone;
    return counted || saysTimeZone;
  }

  /**
   * Reads a number of hours, minutes or seconds. Its sign is a guess, so it serves only as a hint.
   */
  private static Optional<ZoneOffset> countedOffset(String text) {
    Double count = Doubles.tryParse(text);
    if (count == null) {
      return Optional.empty();
    }
    return DoubleStream.of(3600 * count, 60 * count, count)
        .filter(OtherField::mayBeOffset)
        .mapToObj(seconds -> ZoneOffset.ofTotalSeconds((int) seconds))
        .findFirst();
  }

  private static boolean mayBeOffset(double seconds) {
    return seconds % QUARTER_HOUR == 0 && Math.abs(seconds) <= FARTHEST_ZONE.toSeconds();
  }

  private boolean isOfSameEvent() {
    List<String> subject = TimeWords.subject(name);
    return subject.isEmpty() || subject.equals(TimeWords.subject(time.name()));
  }

  /** Returns the value's time, if it differs from the local one only as a zone's offset does. */
  private Optional<Instant> sameMoment(Object value, LocalDateTime local) {
    WrittenTime other =
        time.parsers().stream()
            .flatMap(parser -> parser.written(value).stream())
            .findFirst()
            .orElse(null);
    if (other == null || other.zoneName() != null) {
      return Optional.empty();
    }
    long clock = local.toEpochSecond(ZoneOffset.UTC);
    long offset = clock - other.asStated().getEpochSecond();
    boolean byName =
        isOfSameEvent() && (TimeWords.saysUtc(name) || TimeWords.saysLocal(time.name()));
    // Times on the quarter hour, as in a timetable, differ by whole offsets by mere chance.
    boolean byValue =
        clock % QUARTER_HOUR != 0 && (!other.isLocal() || !time.named() || TimeWords.saysUtc(name));
    return (byName || byValue) && mayBeOffset((double) offset)
        ? Optional.of(local.toInstant(ZoneOffset.UTC).minusSeconds(offset))
        : Optional.empty();
  }

  private Optional<Verdict> verdict(Kind kind, Shifts counts, boolean localElsewhere) {
    if (kind == Kind.TIME_OF_DAY || kind == Kind.HALF_OF_DAY) {
      return Verdict.BELONGS.onlyIf(kind == Kind.TIME_OF_DAY || isHalfOfDay(counts));
    } else if (kind == Kind.ZONE && attached && plainlyZones) {
      return Optional.of(Verdict.BELONGS);
    } else if (TimeWords.saysUtc(time.name())) {
      return Optional.empty();
    }
    return kind == Kind.ZONE
        ? zoneVerdict(counts, localElsewhere)
        : Verdict.BELONGS.onlyIf(!time.rules().zoneGiven() && (time.named() || counts.fitsWith()));
  }

  private boolean isHalfOfDay(Shifts counts) {
    boolean likely =
        TimeWords.saysHalfOfDay(name) || (adjacent && (!time.named() || counts.moved() > 0));
    return attached || counts.fitsWith() || (likely && !counts.fitsWithout());
  }

  private Optional<Verdict> zoneVerdict(Shifts counts, boolean localElsewhere) {
    boolean local = TimeWords.saysLocal(time.name());
    Owner owner = localElsewhere ? Owner.ANOTHER : owner();
    boolean itsOwn = owner == Owner.THE_TIME;
    // A single row may be late by just the offset of its user's zone.
    boolean proved = counts.fitsWith() && (itsOwn || local || counts.moved() > 1);
    if (time.rules().zoneGiven()) {
      return Verdict.BELONGS.onlyIf(
          counts.surelyMoves() && (itsOwn ? proved || local : proved && counts.varies()));
    } else if (!proved && !plainlyZones && !saysTimeZone) {
      return verdictOnWeakValues(counts, local);
    }
    return proved || local ? Optional.of(Verdict.BELONGS) : verdictWithoutProof(counts, owner);
  }

  private Owner owner() {
    if (saysTimeZone) {
      return TimeWords.isAbout(path.get(path.size() - 1), time.name())
          ? Owner.THE_TIME
          : Owner.ANOTHER;
    }
    return plainlyZones && adjacent ? Owner.THE_TIME : Owner.UNKNOWN;
  }

  /** Minutes may have the other sign, and so fit in neither way. */
  private Optional<Verdict> verdictOnWeakValues(Shifts counts, boolean local) {
    return Verdict.DOUBTFUL.onlyIf(
        counts.isConstant() && (local || (minutes && !counts.fitsWithout())));
  }

  private Optional<Verdict> verdictWithoutProof(Shifts counts, Owner owner) {
    boolean itsOwn = owner == Owner.THE_TIME;
    // Times with a zone of their own also fit files that are named in that zone.
    boolean mayFitAnyway = itsOwn && (!counts.varies() || (adjacent && !zoneNames));
    if (counts.fitsWithout() && !mayFitAnyway) {
      return Optional.of(Verdict.UNRELATED);
    }
    return itsOwn && adjacent && (!time.named() || time.joined())
        ? Optional.of(Verdict.BELONGS)
        : Verdict.DOUBTFUL.onlyIf(owner != Owner.ANOTHER);
  }
}
