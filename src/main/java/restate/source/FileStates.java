package restate.source;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.ledger.Ledger;
import restate.ledger.Sighting;
import restate.storage.Listed;
import restate.time.ProcessTime;

/** Compares files with the ledger. It reads a file only if its name is known and it looks new. */
public final class FileStates {
  private final Ledger ledger;
  private final Map<Listed, Optional<String>> checksums = new HashMap<>();

  /** Where a file stands. */
  public enum State {
    NEW,
    PENDING,
    LOADED,
    CHANGED,
    SKIPPED
  }

  public FileStates(Ledger ledger) {
    this.ledger = ledger;
  }

  /** For a landing file, whose size and time may spare the checksum. */
  public State of(ProcessTime period, LandingFile file) {
    return state(period, file, recordedChecksum(file));
  }

  /** The same from the bytes alone: a correction may keep both size and time. */
  public State afterReading(ProcessTime period, LandingFile file) {
    return state(period, file, file.waitingFor().flatMap(unready -> recordedChecksum(file)));
  }

  public boolean isSkipped(LandingFile file) {
    Set<String> skipped = ledger.files().skipped(file.name());
    return !skipped.isEmpty()
        && recordedChecksum(file).or(() -> checksum(file)).filter(skipped::contains).isPresent();
  }

  /** Reads the file, once per run. Empty if it is changing. */
  public Optional<String> checksum(LandingFile file) {
    return checksums.computeIfAbsent(file.listed(), listed -> file.checksum());
  }

  /** What this run had to read the file to learn, if it did. */
  public Optional<Sighting> learned(LandingFile file) {
    return checksums
        .getOrDefault(file.listed(), Optional.empty())
        .filter(sha256 -> !recordedChecksum(file).equals(Optional.of(sha256)))
        .map(file::sighting);
  }

  /** Stands for these files as they are now, to tell whether a refusal is about the same ones. */
  public String fingerprint(List<LandingFile> files) {
    return Checksum.of(
        files.stream()
            .filter(file -> !isSkipped(file))
            .map(file -> file.name() + " " + file.listed().size() + " " + file.listed().modified())
            .collect(joining("\n")));
  }

  private State state(ProcessTime period, LandingFile file, Optional<String> known) {
    // Bytes that a rollback or a correction replaced still count as loaded, or load would undo it.
    Set<String> loaded = new HashSet<>();
    ledger
        .files()
        .lastTaken(file.name())
        .filter(taken -> taken.period().equals(period))
        .ifPresent(taken -> loaded.add(taken.sha256()));
    ledger
        .period(period)
        .current()
        .flatMap(version -> version.file(file.name()))
        .ifPresent(recorded -> loaded.add(recorded.sha256()));
    Set<String> skipped = ledger.files().skipped(file.name());
    boolean ready = file.waitingFor().isEmpty();
    if (loaded.isEmpty() && skipped.isEmpty()) {
      return ready ? State.NEW : State.PENDING;
    }
    Optional<String> sha256 = known.or(() -> ready ? checksum(file) : Optional.empty());
    if (sha256.filter(loaded::contains).isPresent()) {
      return State.LOADED;
    }
    if (sha256.filter(skipped::contains).isPresent()) {
      return State.SKIPPED;
    }
    if (sha256.isEmpty() || !ready) {
      return State.PENDING;
    }
    return loaded.isEmpty() ? State.NEW : State.CHANGED;
  }

  private Optional<String> recordedChecksum(LandingFile file) {
    return ledger
        .files()
        .knownChecksum(file.name(), file.listed().size(), file.listed().modified());
  }
}
