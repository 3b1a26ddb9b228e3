package restate.config;

import java.nio.file.Path;

/** The route: which process writes the table's files. */
public enum RouteName {
  /** restate reads the files, and Hive inserts the rows. */
  STAGED,
  /** restate reads the files, and the ORC files that it writes become the partitions. */
  DIRECT;

  private static final ValueType<RouteName> NAMES = ValueType.oneOf(RouteName.class);
  static final ValueType<RouteName> TYPE = NAMES.parsedBy(RouteName::parse);

  private static RouteName parse(String text) {
    if (text.equalsIgnoreCase("cluster")) {
      throw new IllegalArgumentException(
          "that route has been removed. Use staged or direct, and add read-on: yarn to read on the cluster");
    }
    return NAMES.parse(text, Path.of(""));
  }
}
