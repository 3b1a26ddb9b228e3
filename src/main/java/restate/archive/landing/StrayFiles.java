package restate.archive.landing;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.ledger.Version;
import restate.model.Durations;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.storage.OpenFiles;

/**
 * Finds the landing files that hold rows of the table and that no load will take: those whose name
 * gives no period, and those that a writer has left unfinished. It reads such a file once.
 */
public final class StrayFiles {
  private static final Duration ABANDONED_AFTER = Duration.ofHours(6);

  /** A file that is younger may change again, so it is not worth a ledger entry. */
  private static final Duration REMEMBERED_AFTER = Duration.ofHours(1);

  private static final Pattern NOT_OF_THE_STEM = Pattern.compile("[^\\p{L}/]");

  private final Landing landing;
  private final Ledger ledger;
  private final TableSettings settings;
  private final PresentSettings present;
  private final Supplier<Optional<ReadSpec>> readSpec;
  private final Instant now;
  private final FileStates states;
  private final FileNames names;
  private final List<Found> found = new ArrayList<>();
  private final List<FileFingerprint> withoutRows = new ArrayList<>();

  /**
   * A stray file.
   *
   * @param digits the period that its name suggests, which need not be a real time
   * @param advice what is wrong with it, and the commands that settle it
   */
  public record Found(
      Entry.Strays.Stray stray,
      Optional<String> digits,
      boolean hasImpossibleTime,
      String advice) {}

  StrayFiles(
      Landing landing,
      Ledger ledger,
      TableSettings settings,
      Supplier<Optional<ReadSpec>> readSpec,
      Instant now) {
    this.landing = landing;
    this.ledger = ledger;
    this.settings = settings;
    this.present = new PresentSettings(settings, ledger);
    this.readSpec = Suppliers.memoize(() -> readSpec.get().filter(this::canRead));
    this.now = now;
    this.states = new FileStates(ledger);
    this.names = new FileNames(settings.source());
    examineMisnamed();
    examineUnfit();
    examineTemporary();
    examineOpen();
  }

  public List<Found> found() {
    return List.copyOf(found);
  }

  /** Returns what to record of the files that had no rows, so that they are not read again. */
  public List<FileFingerprint> withoutRows() {
    return List.copyOf(withoutRows);
  }

  /** Without its key, a masked column cannot be read. */
  private boolean canRead(ReadSpec spec) {
    return spec.shaping().masked().isEmpty() || settings.shaping().maskKey().isPresent();
  }

  /** A name that fits the pattern is this feed's, so its file is refused whatever it holds. */
  private void examineMisnamed() {
    for (Landing.Misnamed misnamed : landing.misnamed()) {
      LandingFile file = misnamed.file();
      if (!states.isSkipped(file)) {
        found.add(
            new Found(
                rowsIn(file, Optional.empty()).orElseGet(() -> unread(file, null)),
                Optional.of(misnamed.digits()),
                true,
                Wording.printable(file.name())
                    + " is named for "
                    + misnamed.digits()
                    + ", and "
                    + misnamed.why()
                    + ". Rename it, or set it aside: "
                    + file.skipCommand()));
      }
    }
  }

  private void examineUnfit() {
    OpenFiles open = new OpenFiles();
    Supplier<Set<String>> stems = Suppliers.memoize(this::stemsOfTheFeed);
    for (LandingFile file : landing.unfit()) {
      // A log such as access.log gets its period when it is rotated.
      boolean mayBeLive =
          !isOlderThan(file, ABANDONED_AFTER)
              && (!isOlderThan(file, settings.source().settle())
                  || (CharMatcher.inRange('0', '9').matchesNoneOf(file.listed().name())
                      && stems.get().contains(stem(file.name())))
                  || open.hasWriter(file.listed().location()));
      if (!mayBeLive) {
        examine(
            file,
            Optional.empty(),
            "its name gives no process time (" + settings.source().period().shape() + ")",
            "Rename it, or correct source.file-pattern.");
      }
    }
  }

  private void examineTemporary() {
    Supplier<NavigableSet<String>> finished =
        Suppliers.memoize(() -> landing.namesWithPeriod().collect(toCollection(TreeSet::new)));
    for (LandingFile file : landing.temporary()) {
      String twin = names.finished(file.name()).orElseThrow();
      if (isOlderThan(file, ABANDONED_AFTER)
          && ledger.files().periodOf(twin).isEmpty()
          && !finished.get().contains(twin)
          && finished.get().subSet(twin + ".", twin + "/").isEmpty()) {
        examine(
            file,
            names.digits(twin, file.listed()),
            "it has had its temporary name, untouched, for over "
                + Durations.format(ABANDONED_AFTER),
            "If its writer is gone, rename it to " + Wording.printable(twin) + ".");
      }
    }
  }

  /** HDFS does not change the time of an open file, so its period must be long over too. */
  private void examineOpen() {
    SourceSettings source = settings.source();
    for (PeriodId period : landing.unsettledPeriods()) {
      for (LandingFile file : landing.unsettledFiles(period)) {
        if (file.waitingFor().equals(Optional.of(LandingFile.OPEN))
            && isOlderThan(file, ABANDONED_AFTER)
            && source.period().end(period, source.nameZone()).plus(ABANDONED_AFTER).isBefore(now)) {
          examine(
              file,
              Optional.of(period.digits()),
              "a writer has kept it open, untouched, for over " + Durations.format(ABANDONED_AFTER),
              "Have the writer close it, or load it as it is: restate load "
                  + Wording.shellWord(file.listed().location().toString())
                  + " --process-time "
                  + period);
        }
      }
    }
  }

  private void examine(LandingFile file, Optional<String> digits, String fault, String remedy) {
    if (!digits.map(ledger::isOwn).orElse(true) || states.isSkipped(file)) {
      return;
    }
    String advice =
        Wording.printable(file.name())
            + " holds rows of this table, and is not loaded, since "
            + fault
            + ".\n"
            + remedy
            + "\nTo leave it out, add it to source.ignore, or: "
            + file.skipCommand();
    rowsIn(file, digits.flatMap(this::periodOf))
        // A link such as latest.csv has the bytes of a file that is loaded.
        .filter(stray -> ledger.files().holderOf(stray.file().sha256()).isEmpty())
        .ifPresent(stray -> found.add(new Found(stray, digits, false, advice)));
  }

  /**
   * Returns the file with the hours of its rows, unless it has none. If it cannot be read for now,
   * what is on record for its name stands.
   *
   * @param period the period whose hours are assumed for what cannot be read
   */
  private Optional<Entry.Strays.Stray> rowsIn(LandingFile file, Optional<PeriodId> period) {
    Optional<Entry.Strays.Stray> known =
        ledger.files().strays().stream()
            .filter(stray -> stray.file().name().equals(file.name()))
            .findFirst();
    if (file.listed().size() <= 0) {
      return Optional.empty();
    }
    FileFingerprint seen = known.map(Entry.Strays.Stray::file).orElse(null);
    if ((seen != null && seen.equals(file.fingerprint(seen.sha256())))
        || readSpec.get().isEmpty()) {
      return known;
    }
    String foreign = LandingFile.foreignSum(readSpec.get().orElseThrow());
    if (ledger.files().knownChecksum(file.name(), file.listed()).equals(Optional.of(foreign))) {
      return Optional.empty();
    }
    HourCollector rows = new HourCollector(present, readSpec.get().orElseThrow(), true);
    Optional<Boolean> hasRecords =
        file.inspect(settings.source().read(), all -> rows.read(all.file(), Optional.empty()));
    if (hasRecords.isEmpty()) {
      return known.or(() -> period.map(assumed -> unread(file, assumed)));
    }
    PeriodId unread = rows.sawEveryTime() ? null : period.orElse(null);
    if (hasRecords.get() ? rows.hadMostlyRows() : unread != null) {
      return file.checksum()
          .map(sum -> new Entry.Strays.Stray(file.fingerprint(sum), rows.hours(), unread));
    }
    if (isOlderThan(file, REMEMBERED_AFTER)) {
      withoutRows.add(file.fingerprint(foreign));
    }
    return Optional.empty();
  }

  private static Entry.Strays.Stray unread(LandingFile file, @Nullable PeriodId period) {
    return new Entry.Strays.Stray(file.fingerprint(file.unreadSum()), List.of(), period);
  }

  private Optional<PeriodId> periodOf(String digits) {
    try {
      return Optional.of(settings.source().period().period(digits));
    } catch (IllegalArgumentException noSuchTime) {
      return Optional.empty();
    }
  }

  private Set<String> stemsOfTheFeed() {
    Stream<String> newestLoaded =
        ledger.periods(Optional.empty()).descendingSet().stream()
            .limit(1)
            .flatMap(period -> ledger.period(period).files())
            .map(Version.SourceFile::name);
    return Stream.concat(landing.namesWithPeriod(), newestLoaded)
        .map(StrayFiles::stem)
        .collect(toSet());
  }

  private boolean isOlderThan(LandingFile file, Duration age) {
    return age.isZero() || Instant.ofEpochMilli(file.listed().modified()).plus(age).isBefore(now);
  }

  private static String stem(String name) {
    return NOT_OF_THE_STEM.matcher(FileNames.uncompressed(name)).replaceAll("");
  }
}
