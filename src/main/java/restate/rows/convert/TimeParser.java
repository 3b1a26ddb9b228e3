package restate.rows.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.format.record.TypedValue;
import restate.model.DateOrder;
import restate.model.LocalTimeRules;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.TimePattern;
import restate.model.WrittenTime;
import restate.model.ZoneNames;
import restate.rows.step.BadValueException;

/** Reads dates and times, in the years 1 to 9999. */
public final class TimeParser {
  static final Pattern YEAR_LAST =
      Pattern.compile("([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})" + IsoTimes.CLOCK);
  private static final Pattern COUNT =
      Pattern.compile("-?[0-9]{1,19}(?:\\.[0-9]{1,12})?(?:[eE]\\+?[0-9]{1,2})?");

  /**
   * Matches YYYYMMDDHH... and YYMMDDHHMMSS, which as epoch times would be in the 2030s or 1970s.
   */
  private static final Pattern COMPACT =
      Pattern.compile(
          "(?:(?:19[7-9]|20[0-9])[0-9](?=.{6}$|.{8}$|.{12}$)|[1-3][0-9](?=.{10}$))"
              + "(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])(?:[01][0-9]|2[0-3])(?:[0-5][0-9]){0,2}[0-9]{0,2}");

  /** Maps the length of an epoch number to how many of its digits are a fraction of a second. */
  private static final Map<Integer, Integer> FRACTION_DIGITS =
      Map.of(9, 0, 10, 0, 12, 3, 13, 3, 16, 6, 19, 9);

  private static final Pattern DOTTED_HALF = Pattern.compile("(?i)(?<=[0-9 ])([ap])\\.m\\.");
  private static final CharMatcher ODD_SPACE = CharMatcher.anyOf("\u00a0\u2009\u202f");
  private static final Pattern JOINER =
      Pattern.compile("^([0-9]+[-/.][0-9]+[-/.][0-9]+)(?:,|,? at) ");
  private static final String NO_SUCH_TIME = "and there is no such date or time";
  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999999999Z");

  /** Matches a pattern that ends in a literal word, which may be a zone's name. */
  private static final Pattern LITERAL_END = Pattern.compile(".*[ '](\\p{Lu}{3,5})'");

  private final ZoneId zone;
  private final @Nullable String format;
  private final @Nullable TimePattern pattern;
  private final @Nullable LocalTimeRules rules;
  private final RepeatedHour repeatedHour;
  private final Function<String, DateOrder> fileOrder;
  private final boolean endsInZoneName;

  /** Creates a parser for a file of this period. */
  public TimeParser(
      ReadSpec readSpec, Optional<PeriodId> period, Function<String, DateOrder> fileOrder) {
    this(
        readSpec.zone(),
        readSpec.read().timeFormat(),
        new RepeatedHour(readSpec.read().localTimes(), period),
        fileOrder);
  }

  private TimeParser(
      ZoneId zone,
      @Nullable String format,
      RepeatedHour repeatedHour,
      Function<String, DateOrder> fileOrder) {
    this.zone = zone;
    this.format = format;
    this.pattern = TimePattern.of(format);
    this.rules = repeatedHour.rules();
    this.repeatedHour = repeatedHour;
    this.fileOrder = fileOrder;
    Matcher literal = LITERAL_END.matcher(Strings.nullToEmpty(format));
    this.endsInZoneName =
        rules != null
            && !rules.zoneGiven()
            && literal.matches()
            && ZoneNames.isZone(literal.group(1));
  }

  /** Returns {@code source.time-format}, or null if the form is detected. */
  public @Nullable String format() {
    return format;
  }

  /** Returns a parser of the forms that need no {@code source.time-format}. */
  public TimeParser withoutFormat() {
    return new TimeParser(zone, null, repeatedHour, fileOrder);
  }

  /** Returns the order of day and month, if this match of {@link #YEAR_LAST} allows only one. */
  static Optional<DateOrder> orderShownBy(Matcher parts) {
    int first = IsoTimes.number(parts, 1);
    int second = IsoTimes.number(parts, 2);
    return first > 12 == second > 12 || Math.max(first, second) > 31
        ? Optional.empty()
        : Optional.of(first > 12 ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST);
  }

  /** Returns false if the order makes no difference: for 4/4/2014, or if neither gives a date. */
  static boolean needsOrder(Matcher parts) {
    int first = IsoTimes.number(parts, 1);
    int second = IsoTimes.number(parts, 2);
    int least = Math.min(first, second);
    return first != second && least >= 1 && least <= 12 && Math.max(first, second) <= 31;
  }

  static LocalDate dateOf(Matcher parts, DateOrder order) {
    return order.date(
        IsoTimes.number(parts, 1), IsoTimes.number(parts, 2), IsoTimes.number(parts, 3));
  }

  /**
   * Parses a time. The event time must match {@code source.time-format} if that is set, while other
   * columns may also be in ISO 8601 or in English.
   */
  public Instant instant(Object scalar, boolean isEventTime) throws BadValueException {
    byte[] text =
        format == null && scalar instanceof String spelled ? spelled.getBytes(UTF_8) : null;
    long plain =
        text == null ? FastTimeParser.NONE : FastTimeParser.time(text, 0, text.length, zone);
    return plain != FastTimeParser.NONE
        ? Instant.ofEpochSecond(0, plain)
        : place(parse(scalar, isEventTime), zone, isEventTime);
  }

  /** Parses a date. The configured zone is not applied, because a date has no zone. */
  LocalDate date(Object scalar, boolean isEventTime) throws BadValueException {
    WrittenTime time = parse(scalar, isEventTime);
    place(time, ZoneOffset.UTC, false);
    if (!time.local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new BadValueException("which has a time of day, and the column is a date");
    }
    return time.local().toLocalDate();
  }

  /** Returns a time that is written in English, if no setting is needed to place it. */
  public static Optional<WrittenTime> inEnglish(String text) {
    try {
      return ProseTimes.parse(respelled(text))
          .filter(
              time ->
                  time.zoneName() == null
                      || ZoneNames.meaning(time.zoneName(), time.local(), ZoneOffset.UTC)
                          .isPresent());
    } catch (BadValueException | DateTimeException noTime) {
      return Optional.empty();
    }
  }

  /** Returns why text that has the form of a time in English cannot be read, as a clause. */
  public static Optional<String> faultInEnglish(String text) {
    try {
      ProseTimes.parse(respelled(text));
      return Optional.empty();
    } catch (BadValueException e) {
      return Optional.ofNullable(e.getMessage());
    } catch (DateTimeException e) {
      return Optional.of(NO_SUCH_TIME);
    }
  }

  /** Returns an event time as it is written, or empty if the value is none. */
  public Optional<WrittenTime> written(Object scalar) {
    try {
      return Optional.of(parse(scalar, true));
    } catch (BadValueException | BadFileException noTime) {
      return Optional.empty();
    }
  }

  @CanIgnoreReturnValue
  private Instant place(WrittenTime time, ZoneId usual, boolean isEventTime)
      throws BadValueException {
    ZoneId own = Objects.requireNonNullElse(time.zone(), usual);
    String name = time.zoneName();
    if (name != null) {
      Optional<ZoneOffset> named =
          rules == null
              ? ZoneNames.ownOffset(name, time.local(), usual)
              : ZoneNames.offsetNamedIn(name, time.local(), usual);
      if (named.isEmpty()) {
        throw new BadValueException(
            "and its zone is not what source.zone is called at that time. That name has"
                + " several meanings, or none that restate knows");
      }
      own = named.get();
    }
    Instant instant = repeatedHour.place(time.local(), own, isEventTime);
    if (instant.isBefore(EARLIEST) || instant.isAfter(LATEST)) {
      throw new BadValueException("which is outside the years 1 to 9999");
    }
    return instant;
  }

  private WrittenTime parse(Object scalar, boolean isEventTime) throws BadValueException {
    String text = scalar instanceof TypedValue literal ? literal.text() : ((String) scalar).strip();
    boolean typed =
        scalar instanceof TypedValue literal
            && (literal.kind() == TypedValue.Kind.TIMESTAMP
                || literal.kind() == TypedValue.Kind.DATE);
    try {
      Optional<WrittenTime> time =
          typed ? IsoTimes.parse(text) : spelled(text, scalar instanceof String, isEventTime);
      if (time.isEmpty() && rules != null) {
        time = unusual(respelled(text), isEventTime);
      }
      return time.orElseThrow(
          () ->
              new BadValueException(
                  format == null || typed
                      ? "which is not a time such as 2017-01-11T21:01:43.588Z; see source.time-format"
                      : "which is no time in source.time-format, " + Wording.quoted(format)));
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValueException(NO_SUCH_TIME);
    }
  }

  /** Respells what locales write in a time: narrow and no-break spaces, a minus sign, and p.m. */
  static String respelled(String text) {
    return DOTTED_HALF
        .matcher(ODD_SPACE.replaceFrom(text, ' ').replace('\u2212', '-'))
        .replaceFirst("$1m");
  }

  /** A format that is set has the first say, also with a zone after it. */
  private Optional<WrittenTime> unusual(String text, boolean isEventTime) throws BadValueException {
    if (format == null) {
      Optional<WrittenTime> prose = ProseTimes.parse(text);
      return prose.isPresent() ? prose : withZone(text, isEventTime);
    }
    Optional<WrittenTime> zoned = withZone(text, isEventTime);
    return zoned.isPresent() || isEventTime ? zoned : ProseTimes.parse(text);
  }

  /** Reads a time that a zone may follow. An offset wins over a name after it. */
  private Optional<WrittenTime> withZone(String text, boolean isEventTime)
      throws BadValueException {
    Optional<WrittenTime> whole = spelled(text, true, isEventTime);
    ZoneNames.Suffixed parts = whole.isPresent() ? null : ZoneNames.split(text).orElse(null);
    return parts == null
        ? whole
        : spelled(parts.time(), true, isEventTime)
            .filter(time -> time.isLocal() || !parts.zone().matches(ZoneNames.OFFSET))
            .map(time -> time.isLocal() ? ZoneNames.attach(time.local(), parts.zone()) : time);
  }

  private Optional<WrittenTime> spelled(String text, boolean scalarIsText, boolean isEventTime)
      throws BadValueException {
    if (format == null) {
      return detected(text, scalarIsText);
    }
    Optional<WrittenTime> time = formatted(text);
    return time.isEmpty() && !isEventTime ? IsoTimes.parse(text) : time;
  }

  private Optional<WrittenTime> formatted(String text) throws BadValueException {
    if (pattern == null) {
      return COUNT.matcher(text).matches()
          ? Optional.of(
              epoch(new BigDecimal(text), TimePattern.EPOCH_MILLIS.equals(format) ? 3 : 0))
          : Optional.empty();
    }
    try {
      WrittenTime time = pattern.parse(text);
      return Optional.of(
          endsInZoneName && time.isLocal() ? new WrittenTime(time.local(), null, text) : time);
    } catch (DateTimeParseException e) {
      return Optional.empty();
    } catch (DateTimeException e) {
      throw new BadValueException("and " + e.getMessage());
    }
  }

  private Optional<WrittenTime> detected(String text, boolean scalarIsText)
      throws BadValueException {
    Optional<WrittenTime> iso = IsoTimes.parse(text);
    if (iso.isPresent()) {
      return iso;
    }
    if (COUNT.matcher(text).matches()) {
      return Optional.of(plainEpoch(text, scalarIsText));
    }
    String plain = rules == null ? text : withoutJoiner(text);
    return plain.equals(text) ? yearLast(text) : IsoTimes.parse(plain).or(() -> yearLast(plain));
  }

  /** Takes out the comma or the word that locales put between a date and its clock. */
  static String withoutJoiner(String text) {
    return JOINER.matcher(text).replaceFirst("$1 ");
  }

  private static WrittenTime plainEpoch(String text, boolean scalarIsText)
      throws BadValueException {
    BigDecimal count = new BigDecimal(text);
    Integer fraction = FRACTION_DIGITS.get(count.precision() - count.scale());
    // A spreadsheet's 1.48417E+12 has lost its minutes.
    boolean rounded = fraction != null && scalarIsText && -count.scale() > fraction;
    if (fraction == null || rounded || count.signum() < 0 || COMPACT.matcher(text).matches()) {
      throw new BadValueException(
          "which is not plainly in epoch seconds or milliseconds. Set source.time-format");
    }
    return epoch(count, fraction);
  }

  private Optional<WrittenTime> yearLast(String text) {
    Matcher parts = YEAR_LAST.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    DateOrder order = needsOrder(parts) ? fileOrder.apply(text) : DateOrder.DAY_FIRST;
    return Optional.of(IsoTimes.at(dateOf(parts, order), parts));
  }

  private static WrittenTime epoch(BigDecimal count, int fractionDigits) throws BadValueException {
    BigDecimal seconds = count.movePointLeft(fractionDigits);
    if (seconds.stripTrailingZeros().scale() > 9) {
      throw new BadValueException("which is finer than a nanosecond");
    }
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    return WrittenTime.of(
        Instant.ofEpochSecond(
            whole.longValueExact(), seconds.subtract(whole).movePointRight(9).longValueExact()));
  }
}
