package restate.config;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import java.time.Instant;
import java.time.Month;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.model.PeriodLength;

/** A {@code source.file-pattern}, which finds a file's process time in its path below landing. */
public final class FilePattern {

  private static final List<String> PARTS = List.of("year", "month", "day", "hour", "minute");

  public static final FilePattern LEADING_DIGITS =
      new FilePattern("(?:.*/)?(?<period>[0-9]+)[^/]*");

  /** A two-digit year from this one on is in the twentieth century. */
  private static final int FIRST_SHORT_YEAR = 70;

  private final Pattern pattern;
  private final Set<String> groups;

  /** Throws an {@link IllegalArgumentException} if the expression is not valid. */
  public FilePattern(String regex) {
    this.pattern = Pattern.compile(regex);
    this.groups =
        Stream.concat(Stream.of("period", "epoch", "sender"), PARTS.stream())
            .filter(group -> regex.contains("(?<" + group + ">"))
            .collect(toSet());
  }

  public String regex() {
    return pattern.pattern();
  }

  /** Returns this pattern, or throws if its groups cannot give periods of that length. */
  FilePattern requireTime(PeriodLength period) {
    List<String> missing = partsOf(period).stream().filter(part -> !groups.contains(part)).toList();
    if (groups.contains("period") || groups.contains("epoch") || missing.isEmpty()) {
      return this;
    }
    throw new IllegalArgumentException(
        missing.contains("day")
            ? "it needs a group named period, as in (?<period>\\d{10}), or one named epoch, or the groups year, month, day and hour"
            : "periods of "
                + period
                + " also need a group named "
                + String.join(" and ", missing)
                + ". Add it, or change source.period");
  }

  public boolean matches(String path) {
    return pattern.matcher(path).matches();
  }

  public boolean namesSender() {
    return groups.contains("sender");
  }

  /** Returns the text of the group {@code sender}, which is empty if the path has none. */
  public String sender(String path) {
    Matcher match = pattern.matcher(path);
    return match.matches() ? group(match, "sender").orElse("") : "";
  }

  /** Returns the text of the group {@code period}, as the path spells it. */
  public Optional<String> spelling(String path) {
    Matcher match = pattern.matcher(path);
    return groups.contains("period") && match.matches()
        ? Optional.ofNullable(match.group("period"))
        : Optional.empty();
  }

  /** Returns the digits of the path's period, if the path fits. They may not be a real time. */
  public Optional<String> digits(String path, PeriodLength length, ZoneId zone) {
    Matcher match = pattern.matcher(path);
    if (!match.matches()) {
      return Optional.empty();
    }
    return group(match, "period")
        .map(text -> text.replaceAll("[^0-9]", ""))
        .or(() -> fromEpoch(match, length, zone))
        .or(() -> fromParts(match, length))
        .filter(digits -> digits.length() == length.shape().length());
  }

  @Override
  public String toString() {
    return pattern.pattern();
  }

  private Optional<String> group(Matcher match, String name) {
    return groups.contains(name) ? Optional.ofNullable(match.group(name)) : Optional.empty();
  }

  private Optional<String> fromParts(Matcher match, PeriodLength length) {
    StringBuilder digits = new StringBuilder();
    for (String part : partsOf(length)) {
      String text =
          group(match, part).map(found -> part.equals("month") ? month(found) : found).orElse("");
      if (!text.matches(part.equals("year") ? "[0-9]{2}|[0-9]{4}" : "[0-9]{1,2}")) {
        return Optional.empty();
      }
      int number = Integer.parseInt(text);
      if (part.equals("year")) {
        digits
            .append(text.length() == 4 ? "" : number < FIRST_SHORT_YEAR ? "20" : "19")
            .append(text);
      } else {
        boolean cut = part.equals("minute") && number < 60;
        digits.append(
            Strings.padStart("" + (cut ? number - number % length.minutes() : number), 2, '0'));
      }
    }
    return Optional.of(digits.toString());
  }

  private static List<String> partsOf(PeriodLength length) {
    return PARTS.subList(0, length.shape().length() / 2 - 1);
  }

  /** Turns an English month, such as {@code Mar}, into its number. */
  private static String month(String text) {
    return Stream.of(Month.values())
        .filter(
            month -> text.length() >= 3 && month.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .map(month -> "" + month.getValue())
        .findFirst()
        .orElse(text);
  }

  /** Reads seconds, milliseconds, microseconds or nanoseconds, which differ in their lengths. */
  private Optional<String> fromEpoch(Matcher match, PeriodLength length, ZoneId zone) {
    return group(match, "epoch")
        .filter(epoch -> epoch.matches("[1-9][0-9]{8,9}(?:[0-9]{3}){0,3}"))
        .map(epoch -> Long.parseLong(epoch.substring(0, epoch.length() % 3 == 0 ? 9 : 10)))
        .map(seconds -> length.containing(Instant.ofEpochSecond(seconds), zone).digits());
  }
}
