package restate.table.hive.purge;

import com.google.common.base.Strings;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.model.Partition;

/**
 * A path below the table's folder, in a place where a load puts the files of a partition.
 *
 * @param partition the {@link #keyOf key} of that partition, which the table need not have
 * @param home the partition's folder
 * @param rest what follows that folder
 */
public record DataPath(String partition, String home, String rest) {
  private static final Pattern USUAL =
      Pattern.compile("((?:event_[a-z]+=[^/]*/)+)(?:process_time=([^/]*)/)?(.*)");

  /** Where the {@code direct} route places a file: below its attempt, period and event hour. */
  private static final Pattern PLACED =
      Pattern.compile("_restate[^/]*/[^/]+/([0-9]+)/([0-9]+)/(.*)");

  public static Optional<DataPath> of(String path) {
    Matcher usual = USUAL.matcher(path);
    if (usual.matches()) {
      String hour = usual.group(1).replaceAll("event_[a-z]+=|/", "");
      return Optional.of(of(hour, Strings.nullToEmpty(usual.group(2)), path, usual.start(3)));
    }
    return Optional.of(PLACED.matcher(path))
        .filter(Matcher::matches)
        .map(placed -> of(placed.group(2), placed.group(1), path, placed.start(3)));
  }

  private static DataPath of(String hour, String period, String path, int homeEnd) {
    return new DataPath(
        Partition.unescape(hour + "/" + period),
        path.substring(0, homeEnd),
        path.substring(homeEnd));
  }

  static String keyOf(Partition partition) {
    return String.join("", partition.values()) + "/" + partition.period();
  }
}
