package restate.archive.landing;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.ledger.FileFingerprint;
import restate.ledger.FileIndex;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.storage.Checksum;
import restate.storage.ChecksumDelegate;
import restate.storage.FileEntry;

/** Compares files with the ledger. It reads a file only if the name is known but looks changed. */
public final class FileStates {
  private final Ledger ledger;
  private final ChecksumDelegate delegate;
  private final Map<ChecksumKey, Optional<String>> checksums = new HashMap<>();
  private final Map<FileEntry, String> recognized = new HashMap<>();

  private record ChecksumKey(FileEntry file, Checksum.Kind kind) {}

  /** The state of a landing file, compared with the ledger. */
  public enum State {
    NEW,
    PENDING,
    LOADED,
    CHANGED,
    SKIPPED;

    /** Returns true if the file is ready, and has bytes that are neither loaded nor skipped. */
    public boolean isLoadable() {
      return this == NEW || this == CHANGED;
    }

    /** Returns true if no load will take the file as it is. */
    public boolean isSettled() {
      return this == LOADED || this == SKIPPED;
    }
  }

  public FileStates(Ledger ledger) {
    this(ledger, ChecksumDelegate.NONE);
  }

  public FileStates(Ledger ledger, ChecksumDelegate delegate) {
    this.ledger = ledger;
    this.delegate = delegate;
  }

  /** Has those of the files summed at once that {@link #afterReading} will have to compare. */
  public void prefetch(List<LandingFile> files) {
    delegate.prefetch(
        files.stream()
            .filter(
                file ->
                    ledger
                        .files()
                        .lastTaken(file.name())
                        .filter(taken -> Checksum.Kind.of(taken.sha256()) == Checksum.Kind.SHA_256)
                        .isPresent())
            .map(file -> file.listed().location()));
  }

  /** Returns a file's state. A file that is on record as it is now is not read. */
  public State of(PeriodId period, LandingFile file) {
    return state(period, file, recordedChecksum(file));
  }

  /** Returns a file's state from its bytes, even if it looks unchanged. */
  public State afterReading(PeriodId period, LandingFile file) {
    return state(period, file, file.waitingFor().flatMap(unready -> recordedChecksum(file)));
  }

  /** Returns true if a changed file is the one that its period has, with more bytes after those. */
  public boolean hasOnlyGrown(PeriodId period, LandingFile file) {
    return ledger
        .period(period)
        .currentFile(file.name())
        .filter(loaded -> file.startsWith(loaded.size(), loaded.sha256()))
        .isPresent();
  }

  public boolean isSkipped(LandingFile file) {
    Set<String> skipped = skippedBytes(file);
    return isSkippedUnread(file)
        || (!skipped.isEmpty()
            && !Collections.disjoint(sums(file, recordedChecksum(file), skipped), skipped));
  }

  /** Returns true if the file was skipped as unreadable, and has not changed since. */
  public boolean isSkippedUnread(LandingFile file) {
    Set<String> skipped = ledger.files().skipped(file.name());
    return !skipped.isEmpty() && skipped.contains(file.unreadSum());
  }

  /** Returns true if the file is unchanged since it was loaded. */
  public boolean isAsLastTaken(LandingFile file) {
    return recordedChecksum(file).isPresent()
        && recordedChecksum(file)
            .equals(ledger.files().lastTaken(file.name()).map(FileIndex.Taken::sha256));
  }

  /** Returns the file's fingerprint, if this run had to read the file to recognize it. */
  public Optional<FileFingerprint> learned(LandingFile file) {
    return Optional.ofNullable(recognized.get(file.listed()))
        .filter(sha256 -> !recordedChecksum(file).equals(Optional.of(sha256)))
        .map(file::fingerprint);
  }

  /**
   * Returns a digest of the files' names, sizes and times, which shows whether an earlier refusal
   * was about the same files.
   */
  public String digest(List<LandingFile> files) {
    return Checksum.of(
        files.stream()
            .filter(
                file -> !LandingFile.unlessUnreadable(() -> isSkipped(file), unreadable -> false))
            .map(file -> file.name() + " " + file.listed().size() + " " + file.listed().modified())
            .collect(joining("\n")));
  }

  private State state(PeriodId period, LandingFile file, Optional<String> known) {
    if (isSkippedUnread(file)) {
      return State.SKIPPED;
    }
    // Bytes that a rollback or a correction replaced still count as loaded. Otherwise the next load
    // would undo that change.
    Set<String> loaded = new HashSet<>();
    ledger
        .files()
        .lastTaken(file.name())
        .filter(taken -> taken.period().equals(period))
        .ifPresent(taken -> loaded.add(taken.sha256()));
    if (known.filter(loaded::contains).isPresent()) {
      // Nearly every file returns here, which avoids reading its period's ledger entries.
      return State.LOADED;
    }
    ledger.period(period).currentFile(file.name()).ifPresent(had -> loaded.add(had.sha256()));
    Set<String> skipped = skippedBytes(file);
    boolean ready = file.waitingFor().isEmpty();
    if (loaded.isEmpty() && skipped.isEmpty()) {
      return ready ? State.NEW : State.PENDING;
    }
    if (ready && skipped.isEmpty() && hasOtherSize(period, file, loaded)) {
      return State.CHANGED;
    }
    List<String> sums =
        ready ? sums(file, known, Sets.union(loaded, skipped)) : known.stream().toList();
    if (!Collections.disjoint(sums, loaded)) {
      return State.LOADED;
    }
    if (!Collections.disjoint(sums, skipped)) {
      return State.SKIPPED;
    }
    if (sums.isEmpty() || !ready) {
      return State.PENDING;
    }
    // A file that no version has had was a copy of another, and has no rows to replace.
    return ledger.period(period).files().anyMatch(had -> had.name().equals(file.name()))
        ? State.CHANGED
        : State.NEW;
  }

  /**
   * Returns the file's checksum of each kind that is wanted, computed once per run. A file that is
   * changing has none.
   */
  private List<String> sums(LandingFile file, Optional<String> known, Set<String> wanted) {
    if (known.filter(wanted::contains).isPresent()) {
      return List.of(known.get());
    }
    List<String> sums = new ArrayList<>();
    for (Checksum.Kind kind : wanted.stream().map(Checksum.Kind::of).distinct().toList()) {
      ChecksumKey key = new ChecksumKey(file.listed(), kind);
      known
          .filter(sum -> Checksum.Kind.of(sum) == kind)
          .or(() -> checksums.computeIfAbsent(key, any -> file.checksum(kind, delegate)))
          .ifPresent(sums::add);
    }
    sums.stream().filter(wanted::contains).forEach(sum -> recognized.put(file.listed(), sum));
    return sums;
  }

  /** Returns true if the file's size alone shows that it has none of these checksums. */
  private boolean hasOtherSize(PeriodId period, LandingFile file, Set<String> sums) {
    return !file.listed().isDeadEnd()
        && ledger
            .period(period)
            .currentFile(file.name())
            .filter(had -> sums.equals(Set.of(had.sha256())) && had.size() != file.listed().size())
            .isPresent();
  }

  private Set<String> skippedBytes(LandingFile file) {
    return Sets.filter(ledger.files().skipped(file.name()), sum -> !LandingFile.isUnreadSum(sum));
  }

  private Optional<String> recordedChecksum(LandingFile file) {
    return ledger
        .files()
        .knownChecksum(file.name(), file.listed())
        .filter(sum -> !LandingFile.isUnreadSum(sum));
  }
}
