package restate.input.landing;

import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.model.Durations;
import restate.model.ProcessTime;
import restate.storage.FileEntry;
import restate.storage.Location;

/** A folder's files at one moment, sorted into periods. */
public final class Landing {

  private final Location folder;
  private final SourceSettings settings;
  private final FileNames names;
  private final Function<String, Optional<ProcessTime>> recorded;
  private final Optional<Instant> now;
  private final Map<String, Boolean> markers = new HashMap<>();
  private final NavigableMap<ProcessTime, List<LandingFile>> periods = new TreeMap<>();
  private final List<Misnamed> misnamed = new ArrayList<>();
  private final List<LandingFile> unfit = new ArrayList<>();
  private final FolderListing listing;

  /** A file whose name fits the pattern but does not give a valid time. */
  public record Misnamed(LandingFile file, String digits, String why) {
    public String advice() {
      return Wording.printable(file.name())
          + " is named for "
          + digits
          + ", and "
          + why
          + ". Rename it, or set it aside: restate skip "
          + Wording.shellWord(file.name())
          + " --reason TEXT";
    }
  }

  private Landing(
      Location folder,
      SourceSettings settings,
      Function<String, Optional<ProcessTime>> recorded,
      Optional<Instant> now) {
    this.folder = folder;
    this.settings = settings;
    this.names = new FileNames(settings);
    this.recorded = recorded;
    this.now = now;
    if (folder.stat().filter(FileEntry::isFolder).isEmpty()) {
      throw new Failure(
          now.isPresent() ? ErrorCode.CONFIG : ErrorCode.USAGE,
          "There is no folder "
              + folder
              + ". Create it, or correct "
              + (now.isPresent() ? "landing." : "--from."));
    }
    this.listing = FolderListing.of(folder, "", names);
    listing.files().forEach(this::sort);
  }

  /** Scans the landing folder. A loaded file stays with its period, whatever its name says. */
  public static Landing scan(Location folder, SourceSettings settings, Ledger ledger, Instant now) {
    return new Landing(folder, settings, ledger.files()::periodOf, Optional.of(now));
  }

  /** Scans a folder of corrections that an operator has prepared. Its files need not settle. */
  public static Landing ofCorrections(
      Location folder, SourceSettings settings, Function<String, Optional<ProcessTime>> recorded) {
    return new Landing(folder, settings, recorded, Optional.empty()).requireWhole();
  }

  public Location folder() {
    return folder;
  }

  public Set<ProcessTime> periods() {
    return Collections.unmodifiableSet(periods.keySet());
  }

  public List<LandingFile> files(ProcessTime period) {
    return List.copyOf(periods.getOrDefault(period, List.of()));
  }

  /** Returns the file with this name, even if the name gives no valid period. */
  public Optional<LandingFile> file(String name) {
    return Streams.concat(
            periods.values().stream().flatMap(List::stream),
            misnamed.stream().map(Misnamed::file),
            unfit.stream())
        .filter(file -> file.name().equals(name))
        .findFirst();
  }

  public Optional<ProcessTime> periodOf(String name) {
    return periods.keySet().stream()
        .filter(period -> files(period).stream().anyMatch(file -> file.name().equals(name)))
        .findFirst();
  }

  public List<Misnamed> misnamed() {
    return List.copyOf(misnamed);
  }

  /** Returns the files whose names do not fit the pattern. */
  public List<LandingFile> unfit() {
    return List.copyOf(unfit);
  }

  /** Returns the subfolders that could not be listed, by path. They may hold any period's files. */
  public SortedMap<String, Failure> unlisted() {
    return Collections.unmodifiableSortedMap(listing.unlisted());
  }

  /** Fails if a subfolder could not be listed. Call it before treating a file as absent. */
  @CanIgnoreReturnValue
  public Landing requireWhole() {
    listing.requireWhole();
    return this;
  }

  private void sort(String name, FileEntry file) {
    // The time at which an operator prepared a correction says nothing about its period.
    boolean timeless = now.isEmpty() && settings.periodFromModified();
    Optional<String> digits =
        recorded
            .apply(name)
            .map(ProcessTime::digits)
            .or(() -> timeless ? Optional.empty() : names.digits(name, file));
    if (digits.isEmpty()) {
      unfit.add(LandingFile.given(name, file));
      return;
    }
    ProcessTime period;
    try {
      period = settings.period().period(digits.get());
    } catch (IllegalArgumentException e) {
      misnamed.add(
          new Misnamed(
              LandingFile.given(name, file), digits.get(), String.valueOf(e.getMessage())));
      return;
    }
    periods
        .computeIfAbsent(period, key -> new ArrayList<>())
        .add(
            new LandingFile(name, file, now.flatMap(time -> waitingFor(name, file, period, time))));
  }

  private Optional<String> waitingFor(
      String name, FileEntry file, ProcessTime period, Instant time) {
    if (!settings.settle().isZero()
        && Instant.ofEpochMilli(file.modified()).plus(settings.settle()).isAfter(time)) {
      return Optional.of("it has not been unchanged for " + Durations.format(settings.settle()));
    }
    List<String> wanted = names.markers(name, period);
    boolean ready =
        wanted.isEmpty()
            || wanted.stream()
                .anyMatch(path -> markers.computeIfAbsent(path, key -> folder.child(key).exists()));
    return ready ? Optional.empty() : Optional.of(wanted.get(0) + " is not there yet");
  }
}
