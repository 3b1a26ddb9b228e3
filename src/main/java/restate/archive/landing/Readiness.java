package restate.archive.landing;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.config.SourceSettings;
import restate.format.catalog.FileContent;
import restate.model.Durations;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.storage.OpenFiles;

/** Decides whether a landing file is finished, and so may be read. */
final class Readiness {
  /** A writer that cannot be seen, as on another machine, is likely to go on within this time. */
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Location folder;
  private final SourceSettings settings;
  private final FileNames names;
  private final Instant now;
  private final Duration quiet;
  private final Map<String, Boolean> markers = new HashMap<>();
  private final OpenFiles openFiles = new OpenFiles();
  private Duration doubtfulFor = Duration.ZERO;

  Readiness(
      Location folder, SourceSettings settings, FileNames names, Instant now, Duration quiet) {
    this.folder = folder;
    this.settings = settings;
    this.names = names;
    this.now = now;
    this.quiet = quiet;
  }

  /** Returns what the settings say must happen before the file is read, if anything. */
  Optional<String> unmetSetting(String name, FileEntry file, PeriodId period) {
    if (!settings.settle().isZero() && age(file).compareTo(settings.settle()) < 0) {
      return Optional.of("it has not been unchanged for " + Durations.format(settings.settle()));
    }
    List<String> wanted = names.markers(name, period);
    boolean ready =
        wanted.isEmpty()
            || wanted.stream()
                .anyMatch(path -> markers.computeIfAbsent(path, key -> folder.child(key).exists()));
    return ready ? Optional.empty() : Optional.of(wanted.get(0) + " is not there yet");
  }

  /** Returns the sign that the file is still being written, if there is one. */
  Optional<String> signOfWriter(String name, FileEntry file) {
    if (file.isDeadEnd()) {
      return Optional.empty();
    }
    if (age(file).abs().compareTo(quiet) < 0 && !ObjectStore.holds(folder)) {
      return Optional.of("it has just changed");
    }
    if (openFiles.hasWriter(file.location())) {
      return Optional.of(LandingFile.OPEN);
    }
    // An object appears whole or not at all.
    if (age(file).abs().compareTo(PAUSE) >= 0
        || ObjectStore.holds(folder)
        || !LandingFile.given(name, file)
            .inspect(settings.read(), FileContent::endsInsideALine)
            .orElse(false)) {
      return Optional.empty();
    }
    doubtfulFor = Comparators.max(doubtfulFor, PAUSE.minus(age(file)));
    return Optional.of("it has just changed, and its last line is unfinished");
  }

  /** Returns how long it takes until the files seen so far can be told from unfinished ones. */
  Duration doubtfulFor() {
    return doubtfulFor;
  }

  private Duration age(FileEntry file) {
    return Duration.between(Instant.ofEpochMilli(file.modified()), now);
  }
}
