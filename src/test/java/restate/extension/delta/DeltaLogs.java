package restate.extension.delta;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** What tests do to the log of a pipeline's copy, which is in its folder {@code lake}. */
final class DeltaLogs {
  private DeltaLogs() {}

  static DeltaLog open(TestPipeline pipeline) {
    return new DeltaLog(TestLocations.of(pipeline.path("lake")));
  }

  /** Returns the rows that the newest version has, by the statistics of its files. */
  static long rows(TestPipeline pipeline) {
    return open(pipeline).files().stream().mapToLong(DeltaFile::rows).sum();
  }

  /** Commits the version after the one that the log has read, and adds no file. */
  static void commitAsAnotherWriter(DeltaLog log, Set<String> removed) {
    log.commit(
        new DeltaLog.Commit(
            log.schema().orElseThrow(),
            log.keys(),
            Map.of(),
            Optional.empty(),
            List.of(),
            removed,
            Instant.now()));
  }
}
