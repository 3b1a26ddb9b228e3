package restate.archive.landing;

import com.google.common.base.CharMatcher;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.config.FilePattern;
import restate.config.SourceSettings;
import restate.model.PeriodId;
import restate.storage.FileEntry;

/** What a path below the landing folder says about its file. */
public final class FileNames {
  /**
   * What producers and transfer tools add to the name of a file that they have not committed. Flink
   * puts a random id after {@code inprogress}.
   */
  private static final Pattern TEMPORARY_ENDING =
      Pattern.compile(
          "\\.(_copying_|tmp|temp|part|partial|filepart|crdownload|in-progress|pending|inprogress(\\..*)?)$",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern COMPRESSED_ENDING =
      Pattern.compile("(\\.tar)?\\.(gz|bz2|xz|zst|lz4|zip|tar|tgz)$");
  private static final String PERIOD = "{period}";

  private final SourceSettings settings;
  private final FilePattern pattern;
  private final Optional<Pattern> marker;

  public FileNames(SourceSettings settings) {
    this.settings = settings;
    this.pattern = settings.filePattern().orElse(FilePattern.LEADING_DIGITS);
    this.marker =
        settings
            .readyMarker()
            .map(text -> Pattern.quote(text).replace(PERIOD, "\\E[0-9](?:[-_/T]?[0-9])*\\Q"))
            .map(regex -> Pattern.compile("(?:.*/)?" + regex));
  }

  /** Returns the path that a file had before a tool such as gzip compressed it in place. */
  public static String uncompressed(String path) {
    return COMPRESSED_ENDING.matcher(path).replaceFirst("");
  }

  /** Returns true if a file or folder is hidden, uncommitted, ignored, or a ready marker. */
  boolean isPassedOver(String path, boolean isFolder) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return isUncommitted(name) || isIgnored(path, name, isFolder);
  }

  /** Returns the path that a file with a temporary name is to get, unless it is ignored. */
  Optional<String> finished(String path) {
    int start = path.lastIndexOf('/') + 1;
    String name = path.substring(start);
    Matcher ending = TEMPORARY_ENDING.matcher(name);
    return ending.find() && !isIgnored(path, name, false)
        ? Optional.of(
            path.substring(0, start)
                + CharMatcher.anyOf("._").trimLeadingFrom(name.substring(0, ending.start())))
        : Optional.empty();
  }

  /** Returns the period that a load would give a new file, if there is one. */
  public Optional<PeriodId> period(String path, FileEntry file) {
    return isUndated(file) ? Optional.empty() : period(path, file.modified());
  }

  /** Returns the period of a file that was last modified at this time, in epoch milliseconds. */
  public Optional<PeriodId> period(String path, long modified) {
    try {
      return digits(path, modified).map(settings.period()::period);
    } catch (IllegalArgumentException noSuchTime) {
      return Optional.empty();
    }
  }

  /** Returns the period's digits, if the path fits the pattern. They may not be a real time. */
  Optional<String> digits(String path, FileEntry file) {
    return isUndated(file) ? Optional.empty() : digits(path, file.modified());
  }

  private boolean isUndated(FileEntry file) {
    return settings.periodFromModified() && file.isDeadEnd();
  }

  private Optional<String> digits(String path, long modifiedMillis) {
    if (!settings.periodFromModified()) {
      return pattern.digits(path, settings.period(), settings.nameZone());
    }
    if (!settings.filePattern().stream().allMatch(one -> one.matches(path))) {
      return Optional.empty();
    }
    Instant modified = Instant.ofEpochMilli(modifiedMillis);
    return Optional.of(settings.period().containing(modified, settings.nameZone()).digits());
  }

  /** Returns where the file's ready marker may be: at the top of landing, or beside the file. */
  List<String> markers(String path, PeriodId period) {
    String folder = path.substring(0, path.lastIndexOf('/') + 1);
    return settings.readyMarker().stream()
        .flatMap(
            text ->
                Stream.concat(Stream.of(period.digits()), pattern.spelling(path).stream())
                    .map(spelling -> text.replace(PERIOD, spelling)))
        .flatMap(name -> Stream.of(name, folder + name))
        .distinct()
        .toList();
  }

  private boolean isIgnored(String path, String name, boolean isFolder) {
    return settings.ignore().stream()
            .anyMatch(glob -> glob.matches(Path.of(name)) || glob.matches(Path.of(path)))
        || (!isFolder && marker.filter(found -> found.matcher(path).matches()).isPresent());
  }

  /** Kafka Connect writes below {@code +tmp}, and old S3 clients mark a folder with an object. */
  private static boolean isUncommitted(String name) {
    return name.startsWith(".")
        || name.startsWith("_")
        || name.equals("+tmp")
        || name.endsWith("_$folder$")
        || TEMPORARY_ENDING.matcher(name).find();
  }
}
