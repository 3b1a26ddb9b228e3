package restate.command.init;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.format.record.BadFileException;
import restate.model.TimePattern;
import restate.model.WrittenTime;
import restate.rows.convert.TimeParser;
import restate.rows.step.BadValueException;
import restate.rows.timeparts.TimedRecord;

/** The values of {@code source.time-format} that {@code init} tries, and their parsers. */
final class TimeFormats {
  static final String AUTO = "auto";

  /** No time fits two of these, unless its day and month could be in either order. */
  static final List<String> PATTERNS =
      Stream.concat(
              Stream.of(
                      "d/M/", "M/d/", "d.M.", "d-M-", "M-d-", "d-MMM-", "d MMM ", "MMM d, ",
                      "MMM d ")
                  .flatMap(day -> Stream.of(day + "yyyy", day + "yy"))
                  .flatMap(
                      date ->
                          Stream.of(
                                  "[ H:mm[:ss[.SSS]]]",
                                  " H:mm:ss,SSS",
                                  " H:mm:ss SSS",
                                  " h:mm[:ss] a",
                                  " h:mm:ss.SSS a",
                                  " h:mm:ss,SSS a",
                                  ", h:mm[:ss] a",
                                  " 'at' h:mm[:ss] a",
                                  " 'at' H:mm[:ss]",
                                  ", H:mm[:ss]")
                              .map(date::concat)),
              Stream.of(
                  "dd/MMM/yyyy:HH:mm:ss Z",
                  "yyyyMMddHHmmss",
                  "yyyyMMdd'T'HHmmss[X]",
                  "yyyyMMdd H:mm:ss",
                  "yyyyMMdd HHmmss",
                  "yyyy.MM.dd H:mm:ss[.SSS][,SSS]",
                  "yyyy-MM-dd HH:mm:ss SSS",
                  "yyyy-MM-dd'T'HH:mm:ss SSS"))
          .toList();

  /** The times in files' names that are finer than an hour, those with seconds first. */
  private static final List<String> IN_NAMES =
      Lists.cartesianProduct(
              List.of("HHmmss", "HH-mm-ss", "HH:mm:ss", "HH.mm.ss", "HH_mm_ss", "HH:mm", "HHmm"),
              List.of("", "-", "_", "'T'", " ", "/"),
              List.of("yyyyMMdd", "yyyy-MM-dd", "yyyy_MM_dd", "yyyy/MM/dd"))
          .stream()
          .map(parts -> String.join("", Lists.reverse(parts)))
          .toList();

  private final SourceKeys keys;
  private final Map<String, TimeParser> parsers = new HashMap<>();

  TimeFormats(SourceKeys keys) {
    this.keys = keys;
  }

  /** Returns the event time that the files' names give, to the second if they all have that. */
  EventTime ofNames(Set<String> paths) {
    List<List<String>> source = List.of(List.of(EventTime.FILE));
    for (String format : keys.has("time-format") ? List.<String>of() : IN_NAMES) {
      TimePattern pattern = new TimePattern(format);
      if (paths.stream().allMatch(path -> pattern.findIn(path).size() == 1)) {
        Map<String, Instant> times =
            Maps.toMap(paths, path -> pattern.findIn(path).iterator().next().asStated());
        return new EventTime(source, false, Optional.of(format), 0, 0, times);
      }
    }
    return new EventTime(source, false, Optional.empty(), 0, 0, Map.of());
  }

  /** Returns a parser to which a date is no time if its order of day and month matters. */
  TimeParser parser(String format) {
    return parsers.computeIfAbsent(
        format,
        any ->
            new TimeParser(
                keys.found("time-format", format, "").parse().readSpec(),
                Optional.empty(),
                example -> {
                  throw new BadFileException("the order of day and month is not known");
                }));
  }

  /** Parses a value. A zone's name with several meanings is left for the load to refuse. */
  Optional<Instant> parse(Object value, String format) {
    String text = TimedRecord.text(value);
    if (text.length() < 6
        || text.length() > 100
        || CharMatcher.inRange('0', '9').countIn(text) < 4) {
      return Optional.empty();
    }
    try {
      return Optional.of(parser(format).instant(value, true));
    } catch (BadValueException | BadFileException notSuchATime) {
      return parser(format)
          .written(value)
          .filter(time -> time.zoneName() != null)
          .map(WrittenTime::asStated);
    }
  }
}
