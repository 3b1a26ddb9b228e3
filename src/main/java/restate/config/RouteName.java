package restate.config;

/** Who reads the rows, and who writes the table. */
public enum RouteName {
  /** restate reads, and Hive inserts. */
  STAGED,
  /** restate reads, and its files become the partitions. */
  DIRECT,
  /** Hive reads the files where they lie, and inserts. */
  CLUSTER
}
