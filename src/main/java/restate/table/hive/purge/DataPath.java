package restate.table.hive.purge;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.model.LayoutName;
import restate.model.Partition;
import restate.model.PartitionSpec;

/**
 * A path below the table's folder, in a place where a load puts the files of a partition.
 *
 * @param partition that partition, which the table need not have. It lacks the values of any keys
 *     that the path lacks.
 * @param home the partition's folder
 * @param rest what follows that folder
 */
public record DataPath(Partition partition, String home, String rest) {
  /** Where release 0.2.0 placed a file: below its attempt, period and event hour. */
  private static final Pattern PLACED =
      Pattern.compile("_restate[^/]*/[^/]+/([0-9]+)/([0-9]+)/(.*)");

  public static Optional<DataPath> of(PartitionSpec keys, String path) {
    Matcher placed = PLACED.matcher(path);
    if (placed.matches()) {
      return Optional.of(placed.group(2))
          .filter(hour -> hour.length() == keys.precision() && keys.columnKeys().isEmpty())
          .map(
              hour ->
                  new DataPath(
                      keys.partition(hour, placed.group(1)),
                      path.substring(0, placed.start(3)),
                      placed.group(3)));
    }
    int end = 0;
    for (String key : LayoutName.PARTITIONED.partitionKeys(keys)) {
      int slash = path.indexOf('/', end);
      if (slash < 0 || !path.startsWith(key + "=", end)) {
        break;
      }
      end = slash + 1;
    }
    if (end == 0) {
      return Optional.empty();
    }
    return Optional.of(
        new DataPath(
            Partition.parse(path.substring(0, end - 1)),
            path.substring(0, end),
            path.substring(end)));
  }
}
