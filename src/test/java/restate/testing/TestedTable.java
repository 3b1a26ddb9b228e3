package restate.testing;

import java.util.Locale;
import java.util.stream.Stream;

/**
 * Every implementation of the event table: the one in memory, each route and layout of Hive, and
 * Iceberg.
 */
public enum TestedTable {
  MEMORY,
  STAGED,
  DIRECT,
  FILES,
  ACID,
  ICEBERG;

  /** All, or those that {@code -Dtables=memory,iceberg} names. */
  public static Stream<TestedTable> tested() {
    String named = System.getProperty("tables", "").toUpperCase(Locale.ROOT);
    return Stream.of(values()).filter(kind -> named.isEmpty() || named.contains(kind.name()));
  }

  /** Returns a new site with such a table, which moves files out of landing. */
  public TestPipeline pipeline() {
    TestPipeline pipeline =
        switch (this) {
          case MEMORY -> TestPipeline.inMemory();
          case ICEBERG -> TestPipeline.onIceberg();
          default -> TestPipeline.create();
        };
    return pipeline.configure(configuration());
  }

  public String configuration() {
    return RouteAndLayout.valueOf(this == MEMORY || this == ICEBERG ? "STAGED" : name())
        .configuration();
  }

  /** Returns true if a straggler's rows are added to those of its period. */
  public boolean appends() {
    return this != STAGED && this != ACID;
  }

  /** An acid table keeps what it has deleted until it is compacted. */
  public boolean hasOneFileForEachPartition() {
    return this == STAGED || this == DIRECT;
  }

  /** Returns true if a replacement is published in one step. */
  public boolean isAtomic() {
    return this == ACID || this == ICEBERG;
  }
}
