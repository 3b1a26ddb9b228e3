package restate.config;

import java.time.Duration;
import java.util.Optional;
import restate.model.Durations;

/** The {@code retention} section: how long each kind of data is kept. Empty means forever. */
public record Retention(
    Optional<Duration> table, Optional<Duration> archive, Optional<Duration> rejects) {
  static Retention read(YamlSection root) {
    YamlSection section = root.section("retention").allowing("table", "archive", "rejects");
    Optional<Duration> archive = section.value("archive", Durations::parse);
    return new Retention(
        section.value("table", Durations::parse),
        archive,
        section.value("rejects", Durations::parse).or(() -> archive));
  }

  public boolean isSet() {
    return table.isPresent() || rejects.isPresent();
  }
}
