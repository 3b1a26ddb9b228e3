package restate.command.init;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import restate.model.PeriodLength;

/** Proposes a {@code source.file-pattern} for each stretch of a path that could spell a time. */
final class NamePatterns {
  private static final String SEPARATOR = "([-_./](?:[A-Za-z_]+=)?)";
  private static final String START = ".*?(?<![0-9])";
  private static final String END = "(?![0-9]).*";
  private static final String MONTH_NAME =
      "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
  private static final Pattern EPOCH =
      Pattern.compile("(?<![0-9])1[0-9]{9}(?:[0-9]{3}){0,3}(?![0-9])");
  private static final Pattern HOUR_KEY =
      Pattern.compile("/((?:[^/]+/)*?)((?i:[a-z_]*(?:hour|hr)|h|hh)=)[0-9]{1,2}(?![0-9])");
  private static final Pattern HOUR =
      Pattern.compile("((?:--|[-_./T ])?(?:h(?=[0-9]))?)([0-9]++)(/|[-_:.]?[0-9]{2}(?![0-9]))?");

  private static final Pattern HOUR_IN_NAME =
      Pattern.compile(
          "/[^/0-9]+[0-9]{2}(?:([-_:.]?[0-9]{2}[-_:.]?[0-9]{2}(?![0-9])[^/]*)|[^/0-9]*)");

  private NamePatterns() {}

  /**
   * One proposal.
   *
   * @param regex empty for the default, which is the digits at the start of the name
   * @param isPlainlyADate whether it may be believed although the rows are of quite another time
   * @param isPlainlyAnHour false if what it takes for the hour could be a running number
   */
  record Proposal(
      Optional<String> regex,
      PeriodLength period,
      boolean isPlainlyADate,
      boolean isPlainlyAnHour) {
    static Proposal hourly(String regex, boolean isPlainlyADate, boolean isPlainlyAnHour) {
      return new Proposal(Optional.of(regex), PeriodLength.HOUR, isPlainlyADate, isPlainlyAnHour);
    }
  }

  /** The order and the form of a date's three parts, each as a regular expression. */
  private record DateForm(
      List<String> groups, List<String> parts, boolean firstApart, boolean secondApart) {
    Pattern search() {
      return Pattern.compile(
          "(?<![0-9])"
              + spell(firstApart ? SEPARATOR : "()", secondApart ? SEPARATOR : "()", false));
    }

    String spell(String first, String second, boolean named) {
      List<String> wrapped =
          IntStream.range(0, 3)
              .mapToObj(
                  at -> "(?" + (named ? "<" + groups.get(at) + ">" : ":") + parts.get(at) + ")")
              .toList();
      return wrapped.get(0) + first + wrapped.get(1) + second + wrapped.get(2);
    }
  }

  /** Returns the proposals for a path, with those that users would expect first. */
  static List<Proposal> of(String path) {
    List<Proposal> proposals = new ArrayList<>();
    proposals.add(new Proposal(Optional.empty(), PeriodLength.HOUR, true, true));
    proposals.add(new Proposal(Optional.empty(), PeriodLength.DAY, true, true));
    for (DateForm form : dateForms()) {
      boolean plain = form.groups().get(0).equals("year") && form.parts().get(0).startsWith("(");
      for (Matcher date = form.search().matcher(path); date.find(); ) {
        String body = START + form.spell(literal(date.group(1)), literal(date.group(2)), true);
        withHour(body, path.substring(date.end()), form.secondApart(), plain)
            .ifPresent(proposals::add);
        proposals.add(new Proposal(Optional.of(body + END), PeriodLength.DAY, plain, true));
      }
    }
    // A later epoch is nearer to the file, and so is the finer one.
    for (MatchResult epoch : Lists.reverse(EPOCH.matcher(path).results().toList())) {
      String group = "(?<![0-9])(?<epoch>1\\d{" + (epoch.group().length() - 1) + "})(?![0-9])";
      boolean inName = path.indexOf('/', epoch.end()) < 0;
      String regex = inName ? "(?:.*/)?[^/]*?" + group + "[^/]*" : ".*" + group + ".*/[^/]*";
      proposals.add(Proposal.hourly(regex, false, true));
    }
    return proposals;
  }

  /** Returns the proposal that adds to a date's pattern the hour that the rest of its path has. */
  private static Optional<Proposal> withHour(
      String date, String rest, boolean mayBeUnpadded, boolean plainDate) {
    Matcher keyed = HOUR_KEY.matcher(rest);
    if (keyed.lookingAt()) {
      String between = keyed.group(1).isEmpty() ? "/" : "/(?:.*/)?";
      String minute =
          rest.matches(".*/(minute|min|m)=.*") ? "(?:/(?:minute|min|m)=(?<minute>\\d{1,2}))?" : "";
      String regex = date + between + keyed.group(2) + "(?<hour>\\d{1,2})" + minute + END;
      return Optional.of(Proposal.hourly(regex, plainDate, true));
    }
    Matcher inName = HOUR_IN_NAME.matcher(rest);
    if (inName.matches()) {
      boolean withSeconds =
          inName.group(1) != null && !Character.isDigit(inName.group(1).charAt(0));
      String regex = date + "/[^/0-9]+(?<hour>\\d{2})[^/]*";
      return Optional.of(Proposal.hourly(regex, plainDate, withSeconds));
    }
    Matcher hour = HOUR.matcher(rest);
    if (!hour.lookingAt()) {
      return Optional.empty();
    }
    String separator = hour.group(1);
    int digits = hour.group(2).length();
    String after = Objects.requireNonNullElse(hour.group(3), "");
    boolean folder = after.equals("/");
    boolean apart = !separator.isEmpty() && !separator.equals("/");
    String clock = clock(digits, after, folder || (mayBeUnpadded && apart));
    boolean plainHour = folder || !separator.matches("[-_./]") || (digits == 2 && !after.isEmpty());
    return clock.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Proposal.hourly(date + literal(separator) + clock + END, plainDate, plainHour));
  }

  /** Returns the groups for so many digits of a time of day, or nothing if they cannot be one. */
  private static String clock(int digits, String after, boolean mayBeUnpadded) {
    if (digits <= 2) {
      String minute =
          after.length() == 3 ? "(?:" + literal(after.substring(0, 1)) + "(?<minute>\\d{2}))?" : "";
      return mayBeUnpadded
          ? "(?<hour>\\d{1,2})" + minute
          : digits == 2 ? "(?<hour>\\d{2})" + minute : "";
    }
    return List.of(4, 6, 9).contains(digits)
        ? "(?<hour>\\d{2})(?<minute>\\d{2})" + (digits > 4 ? "\\d{" + (digits - 4) + "}" : "")
        : "";
  }

  private static List<DateForm> dateForms() {
    List<String> yearFirst = List.of("year", "month", "day");
    List<DateForm> forms = new ArrayList<>();
    for (String year : List.of("(?:19|20)\\d{2}", "\\d{2}")) {
      forms.add(new DateForm(yearFirst, List.of(year, "\\d{1,2}", "\\d{1,2}"), true, true));
      forms.add(new DateForm(yearFirst, List.of(year, "\\d{2}", "\\d{2}"), false, false));
      forms.add(new DateForm(yearFirst, List.of(year, "\\d{2}", "\\d{1,2}"), false, true));
      forms.add(new DateForm(yearFirst, List.of(year, "\\d{2}", "\\d{2}"), true, false));
      forms.add(new DateForm(yearFirst, List.of(year, MONTH_NAME, "\\d{1,2}"), true, true));
      for (List<String> groups :
          List.of(List.of("day", "month", "year"), List.of("month", "day", "year"))) {
        forms.add(new DateForm(groups, List.of("\\d{1,2}", "\\d{1,2}", year), true, true));
        forms.add(new DateForm(groups, List.of("\\d{2}", "\\d{2}", year), false, false));
      }
      forms.add(
          new DateForm(
              List.of("day", "month", "year"), List.of("\\d{1,2}", MONTH_NAME, year), true, true));
    }
    return forms;
  }

  private static String literal(String separator) {
    return separator.replace(".", "\\.");
  }
}
