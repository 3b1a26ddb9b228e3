package restate.command.init;

import com.google.common.math.IntMath;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.model.PeriodLength;

/**
 * The period, and the pattern, that landing files' names suggest.
 *
 * @param pattern empty if the default will do
 * @param doubt why the period is only a guess, if it is
 */
record FileNaming(PeriodLength period, Optional<String> pattern, Optional<String> doubt) {
  private static final Pattern STAMP =
      Pattern.compile(
          "(?<![0-9])(?:19|20)[0-9]{2}-?[01][0-9]-?[0-3][0-9](?:[T_-]?[0-2][0-9](?:[0-5][0-9])?)??(?![0-9]|[T_-][0-2][0-9](?:[0-5][0-9])?(?![0-9]))");

  static FileNaming of(String name, List<String> neighbours) {
    Matcher leading = Pattern.compile("([0-9]{8}|[0-9]{10}|[0-9]{12})(?![0-9])").matcher(name);
    Matcher stamp = STAMP.matcher(name);
    if (leading.lookingAt()) {
      return ofDigits(
          Stream.concat(Stream.of(name), neighbours.stream())
              .map(n -> n.replaceFirst("(?s)[^0-9].*", ""))
              .toList());
    }
    if (Pattern.compile("(?<![0-9])(?:19|20)[0-9]{12}(?![0-9])").matcher(name).find()) {
      return new FileNaming(
          PeriodLength.HOUR,
          Optional.of(".*?(?<![0-9])(?<period>[0-9]{10})[0-9]{4}(?![0-9])[^/]*"),
          Optional.of("the names go down to seconds"));
    }
    if (!stamp.find()) {
      return new FileNaming(
          PeriodLength.HOUR,
          Optional.empty(),
          Optional.of("the file's name has no time; rename the files, or set file-pattern"));
    }
    FileNaming plain = ofDigits(List.of(stamp.group().replaceAll("[^0-9]", "")));
    String shape =
        Pattern.compile("[0-9]+")
            .matcher(stamp.group())
            .replaceAll(digits -> "[0-9]{" + digits.group().length() + "}");
    return new FileNaming(
        plain.period,
        Optional.of(".*?(?<![0-9])(?<period>" + shape + ")(?![0-9])[^/]*"),
        plain.doubt);
  }

  /** From periods' names, of which the first decides the shape. */
  static FileNaming ofDigits(List<String> periods) {
    int length = periods.get(0).length();
    if (length != 12) {
      return new FileNaming(
          length == 8 ? PeriodLength.DAY : PeriodLength.HOUR, Optional.empty(), Optional.empty());
    }
    int minutes =
        periods.stream()
            .filter(digits -> digits.matches("[0-9]{12}"))
            .mapToInt(digits -> Integer.parseInt(digits.substring(10)))
            .reduce(30, IntMath::gcd);
    return new FileNaming(
        new PeriodLength(minutes),
        Optional.empty(),
        Optional.of("the longest that fits the minutes seen"));
  }
}
