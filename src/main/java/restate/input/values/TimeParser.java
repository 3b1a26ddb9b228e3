package restate.input.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.input.TypedValue;
import restate.input.fastpath.FastTimeParser;
import restate.model.DateOrder;
import restate.model.ReadSpec;
import restate.model.TimePattern;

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

  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999999999Z");

  private final ZoneId zone;
  private final @Nullable String format;
  private final @Nullable TimePattern pattern;
  private final Function<String, DateOrder> fileOrder;

  public TimeParser(ReadSpec readSpec, Function<String, DateOrder> fileOrder) {
    this.zone = readSpec.zone();
    this.format = readSpec.read().timeFormat();
    this.pattern = TimePattern.of(format);
    this.fileOrder = fileOrder;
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
   * columns may also be in ISO 8601.
   */
  public Instant instant(Object scalar, boolean isEventTime) throws BadValueException {
    byte[] text =
        format == null && scalar instanceof String spelled ? spelled.getBytes(UTF_8) : null;
    long plain =
        text == null ? FastTimeParser.NONE : FastTimeParser.time(text, 0, text.length, zone);
    return plain != FastTimeParser.NONE
        ? Instant.ofEpochSecond(0, plain)
        : parse(scalar, isEventTime, zone).toInstant();
  }

  /** Parses a date. The configured zone is not applied, because a date has no zone. */
  public LocalDate date(Object scalar, boolean isEventTime) throws BadValueException {
    ZonedDateTime time = parse(scalar, isEventTime, ZoneOffset.UTC);
    if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new BadValueException("which has a time of day, and the column is a date");
    }
    return time.toLocalDate();
  }

  private ZonedDateTime parse(Object scalar, boolean isEventTime, ZoneId usual)
      throws BadValueException {
    String text = scalar instanceof TypedValue literal ? literal.text() : ((String) scalar).strip();
    boolean typed =
        scalar instanceof TypedValue literal
            && (literal.kind() == TypedValue.Kind.TIMESTAMP
                || literal.kind() == TypedValue.Kind.DATE);
    try {
      Optional<ZonedDateTime> time =
          format == null || typed
              ? detected(text, scalar instanceof String, usual)
              : formatted(text, usual);
      if (time.isEmpty() && format != null && !isEventTime) {
        time = IsoTimes.parse(text, usual);
      }
      if (time.isEmpty()) {
        throw new BadValueException(
            format == null || typed
                ? "which is not a time such as 2017-01-11T21:01:43.588Z; see source.time-format"
                : "which is no time in source.time-format, " + Wording.quoted(format));
      }
      Instant instant = time.get().toInstant();
      if (instant.isBefore(EARLIEST) || instant.isAfter(LATEST)) {
        throw new BadValueException("which is outside the years 1 to 9999");
      }
      return time.get();
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValueException("and there is no such date or time");
    }
  }

  private Optional<ZonedDateTime> formatted(String text, ZoneId usual) throws BadValueException {
    if (pattern == null) {
      return COUNT.matcher(text).matches()
          ? Optional.of(
              epoch(new BigDecimal(text), TimePattern.EPOCH_MILLIS.equals(format) ? 3 : 0))
          : Optional.empty();
    }
    try {
      return Optional.of(pattern.parse(text, usual));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    } catch (DateTimeException e) {
      throw new BadValueException("and " + e.getMessage());
    }
  }

  private Optional<ZonedDateTime> detected(String text, boolean scalarIsText, ZoneId usual)
      throws BadValueException {
    Optional<ZonedDateTime> iso = IsoTimes.parse(text, usual);
    if (iso.isPresent()) {
      return iso;
    }
    if (COUNT.matcher(text).matches()) {
      return Optional.of(plainEpoch(text, scalarIsText));
    }
    return yearLast(text, usual);
  }

  private static ZonedDateTime plainEpoch(String text, boolean scalarIsText)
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

  private Optional<ZonedDateTime> yearLast(String text, ZoneId usual) {
    Matcher parts = YEAR_LAST.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    DateOrder order = needsOrder(parts) ? fileOrder.apply(text) : DateOrder.DAY_FIRST;
    return Optional.of(IsoTimes.at(dateOf(parts, order), parts, usual));
  }

  private static ZonedDateTime epoch(BigDecimal count, int fractionDigits)
      throws BadValueException {
    BigDecimal seconds = count.movePointLeft(fractionDigits);
    if (seconds.stripTrailingZeros().scale() > 9) {
      throw new BadValueException("which is finer than a nanosecond");
    }
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    return Instant.ofEpochSecond(
            whole.longValueExact(), seconds.subtract(whole).movePointRight(9).longValueExact())
        .atZone(ZoneOffset.UTC);
  }
}
