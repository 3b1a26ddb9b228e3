package restate.config;

/** The route: which process reads the input files, and which writes the table. */
public enum RouteName {
  /** restate reads the files, and Hive inserts the rows. */
  STAGED,
  /** restate reads the files, and the ORC files that it writes become the partitions. */
  DIRECT,
  /** Hive reads the files in place, and inserts the rows. */
  CLUSTER
}
