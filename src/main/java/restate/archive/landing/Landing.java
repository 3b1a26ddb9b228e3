package restate.archive.landing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Ledger;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.ObjectStore;

/** A folder's files at one moment, sorted into periods. It lacks those of another job's periods. */
public final class Landing {

  private final Location folder;
  private final TableSettings table;
  private final SourceSettings settings;
  private final Ledger ledger;
  private final Instant now;
  private final FileNames names;
  private final Function<String, Optional<PeriodId>> recorded;
  private final Optional<Readiness> readiness;
  private final NavigableMap<PeriodId, List<LandingFile>> periods = new TreeMap<>();
  private final List<Misnamed> misnamed = new ArrayList<>();
  private final List<LandingFile> unfit = new ArrayList<>();
  private final FolderListing listing;
  private final Supplier<Map<String, List<FolderListing.Found>>> loaded =
      Suppliers.memoize(this::loadedByPeriod);
  private final Supplier<Set<PeriodId>> allPeriods = Suppliers.memoize(this::findPeriods);

  /** A file whose name fits the pattern but does not give a valid time. */
  public record Misnamed(LandingFile file, String digits, String why) {}

  /** Lists the folder. Without the present time, it holds corrections, which need not settle. */
  private Landing(
      Location folder,
      TableSettings table,
      Ledger ledger,
      Function<String, Optional<PeriodId>> recorded,
      Optional<Instant> now,
      Duration quiet) {
    this.folder = folder;
    this.table = table;
    this.settings = table.source();
    this.ledger = ledger;
    this.now = now.orElse(Instant.MAX);
    this.names = new FileNames(settings);
    this.recorded = recorded;
    this.readiness = now.map(time -> new Readiness(folder, settings, names, time, quiet));
    FolderListing.Recognizer recognizer =
        now.isPresent() ? ledger.files()::periodIfUnchanged : FolderListing.Recognizer.NONE;
    // On S3, finding out that a folder exists takes two requests, and a listed file shows as much.
    Optional<FolderListing> objects =
        ObjectStore.holds(folder)
            ? Optional.of(new FolderListing(folder, "", names, recognizer))
            : Optional.empty();
    if (objects.filter(found -> !found.files().isEmpty() || !found.loaded().isEmpty()).isEmpty()
        && folder.stat().filter(FileEntry::isFolder).isEmpty()) {
      throw new Failure(
          now.isPresent() ? ErrorCode.CONFIG : ErrorCode.USAGE,
          "There is no folder "
              + folder
              + ". Create it, or correct "
              + (now.isPresent() ? "landing." : "--from."));
    }
    this.listing = objects.orElseGet(() -> new FolderListing(folder, "", names, recognizer));
    listing.files().forEach(this::sort);
  }

  /** Scans the landing folder. A loaded file stays with its period, whatever its name says. */
  static Landing scan(
      Location folder, TableSettings settings, Ledger ledger, Instant now, Duration quiet) {
    return new Landing(folder, settings, ledger, ledger.files()::periodOf, Optional.of(now), quiet);
  }

  /** Scans a folder of corrections that an operator has prepared. Its files need not settle. */
  public static Landing ofCorrections(
      Location folder,
      TableSettings settings,
      Ledger ledger,
      Function<String, Optional<PeriodId>> recorded) {
    return new Landing(folder, settings, ledger, recorded, Optional.empty(), Duration.ZERO)
        .requireWhole();
  }

  public Location folder() {
    return folder;
  }

  /** Returns the folders below this one that were listed. */
  public List<FileEntry> subfolders() {
    return listing.subfolders();
  }

  public Set<PeriodId> periods() {
    return allPeriods.get();
  }

  /** Returns the periods that have any file other than loaded ones that are unchanged. */
  public Set<PeriodId> unsettledPeriods() {
    return Collections.unmodifiableSet(periods.keySet());
  }

  /** Returns a period's files in the order of a depth-first walk. */
  public List<LandingFile> files(PeriodId period) {
    return Stream.concat(
            unsettledFiles(period).stream(),
            loaded.get().getOrDefault(period.digits(), List.of()).stream()
                .map(found -> offer(found.path(), found.listed().entry(), period, false)))
        .sorted(Comparator.comparing(file -> file.name().replace('/', '\0')))
        .toList();
  }

  /** Returns the file with this name, even if the name gives no valid period. */
  public Optional<LandingFile> file(String name) {
    return Streams.concat(
            periodOf(name).stream().flatMap(period -> files(period).stream()),
            misnamed.stream().map(Misnamed::file),
            unfit.stream(),
            temporary().stream())
        .filter(file -> file.name().equals(name))
        .findFirst();
  }

  public Optional<PeriodId> periodOf(String name) {
    return periods().stream()
        .filter(period -> files(period).stream().anyMatch(file -> file.name().equals(name)))
        .findFirst();
  }

  /**
   * Examines the files that no load will take. The read spec is asked for only if one has to be
   * read.
   */
  public StrayFiles strays(Supplier<Optional<ReadSpec>> readSpec) {
    return new StrayFiles(this, ledger, table, readSpec, now);
  }

  public List<Misnamed> misnamed() {
    return List.copyOf(misnamed);
  }

  /** Returns the files whose names do not fit the pattern. */
  public List<LandingFile> unfit() {
    return List.copyOf(unfit);
  }

  /** Returns the files that have a temporary name, and have never been loaded. */
  List<LandingFile> temporary() {
    return listing.temporary().entrySet().stream()
        .filter(file -> recorded.apply(file.getKey()).isEmpty())
        .map(file -> LandingFile.given(file.getKey(), file.getValue()))
        .toList();
  }

  /** Returns those of a period's files that are not both loaded and unchanged. */
  public List<LandingFile> unsettledFiles(PeriodId period) {
    return periods.getOrDefault(period, List.of());
  }

  /** Returns the paths of all files that belong to a period, in any order. */
  Stream<String> namesWithPeriod() {
    return Stream.concat(
        periods.values().stream().flatMap(List::stream).map(LandingFile::name),
        listing.loaded().stream().map(FolderListing.Found::path));
  }

  /**
   * Returns how long a later scan must wait to tell whether a file that just changed is finished.
   */
  Duration doubtfulFor() {
    return readiness.map(Readiness::doubtfulFor).orElse(Duration.ZERO);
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
    boolean timeless = readiness.isEmpty() && settings.periodFromModified();
    Optional<String> digits = recorded.apply(name).map(PeriodId::digits);
    if (digits.isEmpty() && !timeless) {
      digits = names.digits(name, file);
    }
    if (digits.isEmpty()) {
      unfit.add(LandingFile.given(name, file));
      return;
    }
    if (!ledger.isOwn(digits.get())) {
      return;
    }
    PeriodId period;
    try {
      period = settings.period().period(digits.get());
    } catch (IllegalArgumentException e) {
      String why = String.valueOf(e.getMessage());
      misnamed.add(new Misnamed(LandingFile.given(name, file), digits.get(), why));
      return;
    }
    periods.computeIfAbsent(period, key -> new ArrayList<>()).add(offer(name, file, period, true));
  }

  private LandingFile offer(String name, FileEntry file, PeriodId period, boolean mayHaveWriter) {
    Optional<String> waitingFor =
        readiness.flatMap(rules -> rules.unmetSetting(name, file, period));
    if (waitingFor.isEmpty() && mayHaveWriter) {
      waitingFor = readiness.flatMap(rules -> rules.signOfWriter(name, file));
    }
    return new LandingFile(name, file, waitingFor);
  }

  private Map<String, List<FolderListing.Found>> loadedByPeriod() {
    return listing.loaded().stream()
        .filter(found -> !names.isPassedOver(found.path(), false))
        .collect(groupingBy(found -> requireNonNull(found.period())));
  }

  private Set<PeriodId> findPeriods() {
    Set<PeriodId> all = new TreeSet<>(periods.keySet());
    loaded.get().keySet().forEach(digits -> all.add(new PeriodId(digits)));
    return Collections.unmodifiableSet(all);
  }
}
