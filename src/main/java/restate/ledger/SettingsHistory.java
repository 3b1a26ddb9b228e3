package restate.ledger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.model.AddedColumns;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.UniqueKey;

/** The settings with which versions were made, and the work that changes to them leave open. */
public final class SettingsHistory {
  /** The index of a version that has no files to read again. */
  static final int NO_SETTINGS = -1;

  /** The index of a version whose files were read with different settings. */
  static final int MIXED = -2;

  private static final String CHECKED = "duplicates ";
  private final List<Settings> settings;
  private final SortedSet<PeriodId> unchecked;
  private final StandingEntries standing;

  /** Everything that users set which decides a period's rows. */
  record Settings(ReadSpec readSpec, @Nullable UniqueKey unique) {}

  /** The part of a checkpoint that this class restores. */
  record Stored(List<Settings> settings, List<PeriodId> unchecked) {}

  SettingsHistory(Stored stored, StandingEntries standing) {
    this.settings = new ArrayList<>(stored.settings());
    this.unchecked = new TreeSet<>(stored.unchecked());
    this.standing = standing;
  }

  /** Returns the entry which says that a period's duplicates have not changed. */
  public static Entry checked(PeriodId period) {
    return new Entry.Finished(CHECKED + period);
  }

  /** Returns the periods whose duplicates may be wrong, because another period has changed. */
  public List<PeriodId> unchecked() {
    return List.copyOf(unchecked);
  }

  /** Returns whether an operator has accepted that the column is null in nearly every row. */
  public boolean mayBeNull(String column) {
    return standing.find(Entry.NullsAccepted.class, column).isPresent();
  }

  public AddedColumns addedColumns() {
    return standing.find(Entry.Columns.class).map(Entry.Columns::added).orElse(AddedColumns.NONE);
  }

  /** Returns the last run before a {@code reprocess --all} that has not yet ended well. */
  public Optional<Long> sweepAfter() {
    return standing.find(Entry.SweepBegun.class).map(Entry.SweepBegun::afterRun);
  }

  /** Returns the longest {@code unique.within} that any version has had. */
  public Duration longestWindow() {
    return settings.stream()
        .flatMap(one -> Stream.ofNullable(one.unique()))
        .map(UniqueKey::within)
        .max(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }

  /** Returns a test of whether a period's files were last read with other settings than these. */
  public Predicate<PeriodSummary> isStale(ReadSpec readSpec, Optional<UniqueKey> unique) {
    int present = settings.indexOf(new Settings(readSpec.asConfigured(), unique.orElse(null)));
    return period -> period.settings() != NO_SETTINGS && period.settings() != present;
  }

  Optional<Entry.Privacy> privacy() {
    return standing.find(Entry.Privacy.class);
  }

  int indexOf(Version version) {
    List<Settings> own = settingsOf(version);
    return own.isEmpty() || !version.canBeRebuilt()
        ? NO_SETTINGS
        : own.size() > 1 ? MIXED : settings.indexOf(own.get(0));
  }

  void commit(PeriodChange change) {
    settingsOf(change.version()).stream()
        .filter(one -> !settings.contains(one))
        .forEach(settings::add);
    unchecked.remove(change.period());
    unchecked.addAll(change.affects());
  }

  void apply(Entry entry) {
    if (entry instanceof Entry.Finished) {
      unchecked.removeIf(period -> checked(period).equals(entry));
    }
  }

  Stored stored() {
    return new Stored(settings, unchecked());
  }

  private static List<Settings> settingsOf(Version version) {
    UniqueKey unique = version.uniqueKey().orElse(null);
    return version.files().stream()
        .filter(file -> !file.name().equals(Version.RECOVERED_ROWS))
        .map(Version.SourceFile::readSpec)
        .distinct()
        .map(index -> new Settings(version.readSpecs().get(index).asConfigured(), unique))
        .distinct()
        .toList();
  }
}
