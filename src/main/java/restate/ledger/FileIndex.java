package restate.ledger;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.time.ProcessTime;

/** What the ledger knows of files, by name and by checksum. */
public final class FileIndex {
  private final Map<String, Taken> taken = new HashMap<>();
  private final Map<String, ProcessTime> begun = new HashMap<>();
  private final Map<String, Set<String>> skipped = new HashMap<>();
  private final Map<String, Sighting> sightings = new HashMap<>();
  private final Map<String, String> namesByChecksum = new HashMap<>();

  /** The bytes last loaded from a landing path, and the period that they went to. */
  public record Taken(ProcessTime period, String sha256) {}

  public Optional<Taken> lastTaken(String name) {
    return Optional.ofNullable(taken.get(name));
  }

  /** The period that this landing path went to, or is on its way to. */
  public Optional<ProcessTime> periodOf(String name) {
    return lastTaken(name).map(Taken::period).or(() -> Optional.ofNullable(begun.get(name)));
  }

  /** The checksums that were set aside under this name. */
  public Set<String> skipped(String name) {
    return Collections.unmodifiableSet(skipped.getOrDefault(name, Set.of()));
  }

  /** The checksum that this landing file had when it last had this size and time. */
  public Optional<String> knownChecksum(String name, long size, long modified) {
    return Optional.ofNullable(sightings.get(name))
        .filter(seen -> seen.size() == size && seen.modified() == modified)
        .map(Sighting::sha256);
  }

  /** The name under which these bytes were first loaded. */
  public Optional<String> nameOf(String sha256) {
    return Optional.ofNullable(namesByChecksum.get(sha256));
  }

  void begin(Change change) {
    change.taken().forEach(file -> begun.put(file.name(), change.period()));
  }

  void commit(Change change) {
    begun.values().removeIf(change.period()::equals);
    change.forgotten().forEach(taken::remove);
    for (Sighting file : change.taken()) {
      taken.put(file.name(), new Taken(change.period(), file.sha256()));
      see(file);
    }
    change.version().files().forEach(f -> namesByChecksum.putIfAbsent(f.sha256(), f.name()));
  }

  void skip(Sighting file) {
    skipped.computeIfAbsent(file.name(), name -> new HashSet<>()).add(file.sha256());
    see(file);
  }

  void see(Sighting file) {
    sightings.put(file.name(), file);
  }
}
