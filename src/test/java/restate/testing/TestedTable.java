package restate.testing;

/**
 * Every implementation of the event table: the one in memory, and each route and layout of Hive.
 */
public enum TestedTable {
  MEMORY,
  STAGED,
  DIRECT,
  FILES,
  ACID;

  /** Returns a new site with such a table, which moves files out of landing. */
  public TestPipeline pipeline() {
    return (this == MEMORY ? TestPipeline.inMemory() : TestPipeline.create())
        .configure(configuration());
  }

  public String configuration() {
    return RouteAndLayout.valueOf(this == MEMORY ? "STAGED" : name()).configuration();
  }

  /** Returns true if a straggler's rows are added to those of its period. */
  public boolean appends() {
    return this != STAGED && this != ACID;
  }

  /** An acid table keeps what it has deleted until it is compacted. */
  public boolean hasOneFileForEachPartition() {
    return this == STAGED || this == DIRECT;
  }
}
