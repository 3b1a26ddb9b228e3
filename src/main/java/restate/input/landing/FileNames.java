package restate.input.landing;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.config.SourceSettings;
import restate.model.ProcessTime;

/** What a path below the landing folder says about its file. */
final class FileNames {
  private static final Pattern LEADING_DIGITS = Pattern.compile("(?:.*/)?(?<period>[0-9]+)[^/]*");
  private static final List<String> UNFINISHED =
      List.of("._COPYING_", ".tmp", ".part", ".crdownload");
  private static final String PERIOD = "{period}";

  private final SourceSettings settings;
  private final Optional<Pattern> marker;

  FileNames(SourceSettings settings) {
    this.settings = settings;
    this.marker =
        settings
            .readyMarker()
            .map(text -> Pattern.quote(text).replace(PERIOD, "\\E[0-9](?:[-_/T]?[0-9])*\\Q"))
            .map(regex -> Pattern.compile("(?:.*/)?" + regex));
  }

  /** Whether a file or folder is none of our business. */
  boolean isPassedOver(String path, boolean isFolder) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.startsWith(".")
        || name.startsWith("_")
        || UNFINISHED.stream().anyMatch(name::endsWith)
        || settings.ignore().stream()
            .anyMatch(glob -> glob.matches(Path.of(name)) || glob.matches(Path.of(path)))
        || (!isFolder && marker.filter(pattern -> pattern.matcher(path).matches()).isPresent());
  }

  /** The period's digits, if the path fits the pattern. They may be no real time. */
  Optional<String> digits(String path) {
    return written(path)
        .map(text -> text.replaceAll("[^0-9]", ""))
        .filter(digits -> digits.length() == settings.period().shape().length());
  }

  /** Where the file's ready marker may be: at the top of landing, or beside it. */
  List<String> markers(String path, ProcessTime period) {
    String folder = path.substring(0, path.lastIndexOf('/') + 1);
    return settings.readyMarker().stream()
        .flatMap(
            text ->
                Stream.concat(Stream.of(period.digits()), written(path).stream())
                    .map(spelling -> text.replace(PERIOD, spelling)))
        .flatMap(name -> Stream.of(name, folder + name))
        .distinct()
        .toList();
  }

  private Optional<String> written(String path) {
    Matcher match = settings.filePattern().orElse(LEADING_DIGITS).matcher(path);
    return match.matches() ? Optional.ofNullable(match.group("period")) : Optional.empty();
  }
}
