package restate.config;

import static restate.config.ValueType.DURATION;

import java.time.Duration;
import java.util.Optional;

/** The {@code retention} section: how long each kind of data is kept. Empty means forever. */
public record Retention(
    Optional<Duration> table, Optional<Duration> archive, Optional<Duration> rejects) {
  static final KeyGroup KEYS = new KeyGroup("Retention");

  static {
    KEYS.section(
        "retention",
        """
        How long `restate expire` keeps each kind of data, which by default is forever. Each time is
        counted back from the start of the newest period, or from now if that is earlier. A cut-off
        never moves backwards.""");
  }

  private static final ValueKey<Duration> TABLE =
      KEYS.value(
          "retention.table",
          DURATION,
          """
          How long rows are kept, by their event time. A partition expires only as a whole. Later
          loads count rows from before the cut-off as expired, and leave them out.""");
  static final ValueKey<Duration> ARCHIVE =
      KEYS.value(
          "retention.archive",
          DURATION,
          """
          How long archived files are kept. A period without them takes no straggler, reprocess or
          rollback, unless landing still has its files. With `unique.keep: last`, this must be at
          least `unique.within`.""");
  private static final ValueKey<Duration> REJECTS =
      KEYS.value(
          "retention.rejects",
          DURATION,
          "How long rejects are kept, by default as long as the archive.");

  static Retention read(YamlSection root) {
    Optional<Duration> archive = ARCHIVE.find(root);
    return new Retention(TABLE.find(root), archive, REJECTS.find(root).or(() -> archive));
  }

  public boolean isSet() {
    return table.isPresent() || rejects.isPresent();
  }
}
