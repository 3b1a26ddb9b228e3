package restate.command.load;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.archive.landing.FileNames;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.commit.replace.PeriodReplacer;
import restate.config.Address;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.Upstream;
import restate.format.catalog.Formats;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.FileIndex;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.read.PeriodReader;

/**
 * Adds the files that are not yet in the ledger to their periods. The path of a period is:
 *
 * <ol>
 *   <li><b>Find</b> its new files in landing, and <b>archive</b> them: {@link #selectAndArchive}.
 *   <li><b>Read</b> its files, <b>judge</b> their rejects, and <b>stage</b> the rows: {@link
 *       PeriodReader}, and then {@link #approve}.
 *   <li><b>Publish</b> it with the rest of its batch: {@link PeriodReplacer}.
 *   <li>Let each extension <b>follow</b>, at the end of the run: {@link Follower}.
 * </ol>
 */
public final class Load extends Intake {
  public static final RunSpec SPEC = RunSpec.loading("load");

  private final List<LandingFile> given;
  private final List<FileFingerprint> learned = new ArrayList<>();
  private FileStates states;
  private Optional<Round> round = Optional.empty();

  /** Until landing is listed, the given files are offered to whichever period is loaded. */
  private Load(RunContext context, List<LandingFile> given, boolean forced) {
    super(context, forced);
    this.given = given;
    this.states = new FileStates(ledger);
  }

  /** The spec of a load that takes its files from an {@link Upstream}. */
  public static RunSpec fromUpstream() {
    return SPEC.choosingFiles(false);
  }

  /** Loads what is new in the landing folder. */
  public static void landing(RunContext context, Optional<PeriodRange> range, boolean forced) {
    landing(context, range, forced, Optional.empty());
  }

  /** Does the same, as one round of a process that stays if a round is given. */
  public static void landing(
      RunContext context, Optional<PeriodRange> range, boolean forced, Optional<Round> round) {
    range.map(PeriodRange::last).ifPresent(context.replacer()::checkIsOwn);
    context.replacer().finishInterrupted();
    Load load = new Load(context, List.of(), forced);
    load.round = round;
    Landing landing = load.list();
    load.landing = Optional.of(landing);

    // With archive: move, a loaded file that is still in landing is yet to be deleted.
    boolean move = context.settings().source().move();
    load.loadPeriods(
        context.replacer(),
        (move ? landing.periods() : landing.unsettledPeriods())
            .stream().filter(period -> PeriodRange.allows(range, period.digits())).toList());

    StandingRefusals.refuseStrays(
        context.run(), context.files(), load.landing.orElseThrow(), range);
    StandingRefusals.lift(context.run(), context.files().rejects());
    landing.requireWhole();
  }

  /** Loads these files, whatever their names, into one period. */
  public static void files(
      RunContext context, PeriodId period, List<Address> addresses, boolean forced) {
    NamedFiles named = new NamedFiles(context.run().folders(), context.run().ledger());
    List<LandingFile> files = named.toLoad(period, addresses);
    context.replacer().finishInterrupted();
    files.forEach(file -> named.checkNotLoadedElsewhere(file, period));
    List<Entry.Refused> refusals = context.run().ledger().refusals();
    new Load(context, files, forced).loadPeriods(context.replacer(), List.of(period));
    StandingRefusals.restore(context.run(), refusals);
    StandingRefusals.lift(context.run(), context.files().rejects());
  }

  /** A round does not sleep for a doubtful file, since the next round will take it. */
  private Landing list() {
    return round.isPresent()
        ? new LandingScanner(run.folders(), run.platform()).scan(ledger, Round.QUIET)
        : awaitAndScan();
  }

  private void loadPeriods(PeriodReplacer replacer, List<PeriodId> periods) {
    replace(replacer, periods.stream().filter(period -> !run.report().hasProblem(period)).toList());
    if (!learned.isEmpty()) {
      run.record(new Entry.Checksums(learned));
    }
  }

  @Override
  public void refresh() {
    landing = landing.map(old -> list());
    states = new FileStates(ledger);
    learned.clear();
  }

  /** Checks for a wrong year only if the period came from a file name, not the command line. */
  @Override
  public void approve(Version next) {
    landing.ifPresent(folder -> wrongYears.check(next, folder.periods()));
    judge.judge(next, SPEC.name());
    copies.checkOtherPeriods(next, fresh.get(next.processTime()));
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    if (!ledger.period(period).unfinished().isEmpty()) {
      // The period's recovery failed. Building on the current version would abandon that change.
      return Optional.empty();
    }
    if (round.filter(Round::isLast).isPresent()) {
      return Optional.empty();
    }
    round.ifPresent(one -> one.repeatRefusal(period, ledger));
    fresh.replaceValues(period, newFiles(period));
    if (!fresh.containsKey(period)) {
      return Optional.empty();
    }
    refuseFuture(period);
    refuseDoubted(period);
    Optional<Version> current = ledger.period(period).current();
    FileSelection selection = new FileSelection(files, period, current);
    if (!selectFresh(period, files.takeToRead(period, fresh.get(period)), selection)) {
      return Optional.empty();
    }
    Set<String> leftLanding = current.map(this::leftLanding).orElse(Set.of());
    return Optional.of(selection.toAddition().checkingRows(leftLanding));
  }

  /**
   * A file that was compressed in place is still there. Recovered rows were never a landing file,
   * and {@link RecoveredRows} compares them itself.
   */
  private Set<String> leftLanding(Version version) {
    Set<String> present = new HashSet<>();
    for (LandingFile file : offered(version.processTime())) {
      present.add(file.name());
      if (!fresh.containsEntry(version.processTime(), file)) {
        present.add(FileNames.uncompressed(file.name()));
      }
    }
    return version.files().stream()
        .filter(file -> landing.isPresent() && file.inLanding())
        .map(Version.SourceFile::name)
        .filter(name -> !name.equals(RecoveredRows.NAME) && !present.contains(name))
        .collect(toSet());
  }

  /** A reader names the file that it cannot read, but does not know that it can be skipped. */
  @Override
  public Refusal advise(PeriodId period, Refusal refusal) {
    String why = refusal.getMessage();
    return fresh.get(period).stream()
        .filter(file -> landing.isPresent() && !Formats.isLanded(file.name()))
        .filter(file -> why.startsWith(Wording.printable(file.name()) + ": "))
        .map(LandingFile::skipCommand)
        .filter(skip -> !why.contains(skip))
        .findFirst()
        .map(
            skip ->
                new Refusal(why + "\nTo load the period without it: " + skip, refusal.badRows()))
        .orElse(refusal);
  }

  /** Records the refusal for {@code status}. */
  @Override
  public void refused(PeriodId period, Refusal refusal) {
    record(period, states, offered(period), false, refusal);
  }

  /** Loading a file that {@code adopt} could not place may undo a correction or a withdrawal. */
  private void refuseDoubted(PeriodId period) {
    for (LandingFile file : offered(period)) {
      if (ledger.refusal(period).filter(last -> last.doubts(file.name())).isPresent()
          && !states.of(period, file).isSettled()) {
        throw new Refusal(
            "adopt could not tell whether the table is meant to have "
                + Wording.printable(file.name())
                + ".\nIf it was corrected, rolled back, withdrawn or skipped: "
                + file.skipCommand()
                + "\nIf it is still to be loaded, move it out of landing, run restate adopt, and put it back.");
      }
    }
  }

  private List<LandingFile> offered(PeriodId period) {
    return landing.map(folder -> folder.files(period)).orElse(given);
  }

  /** Returns the files that are new and no copies, and the loaded ones that have grown. */
  private List<LandingFile> newFiles(PeriodId period) {
    List<LandingFile> unknown = new ArrayList<>();
    List<LandingFile> grown = new ArrayList<>();
    List<LandingFile> changed = new ArrayList<>();
    List<LandingFile> pending = new ArrayList<>();
    for (LandingFile file : offered(period)) {
      boolean inLanding = isInLanding(file);
      switch (inLanding ? states.of(period, file) : states.afterReading(period, file)) {
        case NEW -> unknown.add(file);
        case PENDING -> pending.add(file);
        case CHANGED -> {
          if (states.hasOnlyGrown(period, file)) {
            grown.add(file);
          } else {
            changed.add(file);
          }
        }
        case LOADED, SKIPPED -> {
          if (inLanding && !states.isSkippedUnread(file)) {
            tidyLoadedFile(period, file);
          }
        }
      }
    }
    pending.forEach(files::reportPending);
    // A period of which nothing is loaded holds its hours as one that has yet to come.
    if (!pending.isEmpty() && (!unknown.isEmpty() || ledger.summary(period).isPresent())) {
      StandingRefusals.holdPending(run, period);
    }
    if (!changed.isEmpty()) {
      throw new Refusal(
          Wording.some(Lists.transform(changed, LandingFile::name))
              + " changed after being loaded.\nTo replace the old rows: restate reprocess"
              + " --process-time "
              + period
              + (isInLanding(changed.get(0))
                  ? "\nTo keep them: " + changed.get(0).skipCommand()
                  : " --from DIR")
              + (run.settings().source().move()
                  ? "\nIf it only has further rows, give it a new name."
                  : ""));
    }
    return Stream.concat(grown.stream(), copies.withoutCopies(period, unknown).stream()).toList();
  }

  /** Notes a handled file's checksum to avoid rereading it, and finishes an interrupted move. */
  private void tidyLoadedFile(PeriodId period, LandingFile file) {
    states.learned(file).ifPresent(learned::add);
    Optional<FileIndex.Taken> taken = ledger.files().lastTaken(file.name());
    if (taken.isPresent()) {
      FileFingerprint loaded = file.fingerprint(taken.get().sha256());
      run.unlessDryRun(() -> files.deleteFromLanding(period, List.of(loaded)));
    }
  }
}
