package restate.command.load.watch;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.command.load.Round;
import restate.extension.TableContext;
import restate.extension.Upstream;
import restate.ledger.Ledger;
import restate.ledger.LedgerStore;
import restate.model.PeriodId;
import restate.report.RunReport;
import restate.storage.FileEntry;

/** Tells, without the lock and by the rules of a load, what has changed for one table. */
final class Arrivals {
  /** Each takes one of the user's limited inotify watches. */
  private static final int FOLDERS_FOLLOWED = 64;

  private final LandingScanner scanner;
  private final Optional<Upstream> upstream;
  private final LedgerStore ledgers;
  private final Optional<Path> ledgerFolder;
  private Optional<Ledger> ledger = Optional.empty();
  private Offer offer = new Offer();

  private record Stamp(String name, long size, long modified, long mark) {}

  /** What one look has found, apart from the files that are loaded. */
  private static final class Offer {
    final SetMultimap<PeriodId, Stamp> ready = HashMultimap.create();
    final Set<String> pending = new HashSet<>();

    /** Only their names count, since one may be a log that grows all day. */
    final Set<String> withoutPeriod = new HashSet<>();

    final Set<Path> folders = new HashSet<>();
    long upstreamPosition;
  }

  /**
   * The difference between two looks.
   *
   * @param periods those with other files than before, if a load has something to do about that
   * @param byOtherRun whether another run has written to the ledger
   * @param inPending whether other files are pending than before
   */
  record Change(Set<PeriodId> periods, boolean byOtherRun, boolean elsewhere, boolean inPending) {
    boolean needsLoad() {
      return !periods.isEmpty() || byOtherRun || elsewhere;
    }
  }

  Arrivals(TableContext table) {
    this.scanner = table.landing();
    this.upstream = table.upstream();
    this.ledgers = table.ledgers();
    this.ledgerFolder = ledgers.folder().onDisk();
  }

  /** Lists landing, or reads the upstream, and returns what has changed since the last look. */
  Change look() {
    // This logs in, which a ledger that is already open would not do.
    scanner.folders().state();
    Ledger known = ledger.orElseGet(ledgers::open);
    long length = known.length();
    known.catchUp();
    ledger = Optional.of(known);

    Offer before = offer;
    Offer now = new Offer();
    upstream.ifPresentOrElse(
        source -> now.upstreamPosition = source.position(),
        () -> describe(scanner.scan(known, Round.QUIET), now));
    offer = now;
    return new Change(
        Sets.union(before.ready.keySet(), now.ready.keySet()).stream()
            .filter(period -> !now.ready.get(period).equals(before.ready.get(period)))
            .filter(period -> now.ready.containsKey(period) || known.refusal(period).isPresent())
            .collect(toSet()),
        known.length() != length,
        now.upstreamPosition != before.upstreamPosition
            || !now.withoutPeriod.equals(before.withoutPeriod),
        !now.pending.equals(before.pending));
  }

  /** Takes in a load's own entries, and forgets the files that it left pending after all. */
  void afterLoad(RunReport.Summary summary) {
    Set<String> left = summary.pending().stream().map(RunReport.Pending::file).collect(toSet());
    offer.ready.values().removeIf(file -> left.contains(file.name()));
    // A ledger that stayed open would keep all that it has replayed.
    ledger = Optional.of(ledgers.open());
  }

  boolean hasPending() {
    return !offer.pending.isEmpty();
  }

  /**
   * Returns the local folders to which the next file is most likely to come. While a refusal
   * stands, the ledger's is one of them, since a skip ends the refusal without touching landing.
   */
  Set<Path> folders() {
    Set<Path> folders = new HashSet<>(offer.folders);
    if (ledger.filter(known -> !known.refusals().isEmpty()).isPresent()) {
      ledgerFolder.ifPresent(folders::add);
    }
    return folders;
  }

  private static void describe(Landing landing, Offer found) {
    for (PeriodId period : landing.unsettledPeriods()) {
      for (LandingFile file : landing.unsettledFiles(period)) {
        FileEntry listed = file.listed();
        if (file.waitingFor().isPresent()) {
          found.pending.add(file.name());
        } else {
          found.ready.put(
              period, new Stamp(file.name(), listed.size(), listed.modified(), listed.mark()));
        }
      }
    }
    landing.unfit().forEach(file -> found.withoutPeriod.add(file.name()));
    landing.misnamed().forEach(one -> found.withoutPeriod.add(one.file().name()));
    found.withoutPeriod.addAll(landing.unlisted().keySet());
    landing.folder().onDisk().ifPresent(found.folders::add);
    landing.subfolders().stream()
        .sorted(Comparator.comparingLong(FileEntry::modified).reversed())
        .limit(FOLDERS_FOLLOWED)
        .forEach(folder -> folder.location().onDisk().ifPresent(found.folders::add));
  }
}
