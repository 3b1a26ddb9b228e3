package restate.command.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.FileNames;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.commit.replace.PeriodReplacer;
import restate.config.Address;
import restate.config.ReplaceMode;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.TableContext;
import restate.extension.Upstream;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.read.PeriodReader;
import restate.report.PeriodResult;

/**
 * Adds the files that are not yet in the ledger to their periods. The path of a period is:
 *
 * <ol>
 *   <li><b>Find</b> its new files in landing, and <b>archive</b> them: {@link #selectAndArchive}.
 *   <li><b>Read</b> all its files, <b>judge</b> their rejects, and <b>stage</b> the rows: {@link
 *       PeriodReader}, and then {@link #approve}.
 *   <li><b>Publish</b> it with the rest of its batch: {@link PeriodReplacer}.
 *   <li>Let each extension <b>follow</b>, at the end of the run: {@link Follower}.
 * </ol>
 */
public final class Load implements FileSelector {
  public static final RunSpec SPEC = RunSpec.loading("load");

  private final Run run;
  private final TableContext workspace;
  private final PeriodFiles files;
  private final PeriodReplacer replacer;
  private final Ledger ledger;

  private final List<LandingFile> given;
  private final Set<String> outsideLanding;
  private final CopyFinder copies;
  private final List<FileFingerprint> learned = new ArrayList<>();
  private final WrongYearCheck wrongYears;
  private final PeriodJudge judge;

  private FileStates states;
  private Optional<Landing> landing;

  /** The new files of the period that was selected last. */
  private List<LandingFile> fresh = List.of();

  /** Without a landing folder, the given files are offered to whichever period is loaded. */
  private Load(
      RunContext context, Optional<Landing> landing, List<NamedFile> given, boolean forced) {
    this.copies = new CopyFinder(context.run(), context.files());
    this.judge = new PeriodJudge(context.run(), context.workspace().settings(), forced);
    this.run = context.run();
    this.workspace = context.workspace();
    this.files = context.files();
    this.replacer = context.replacer();
    this.ledger = run.ledger();
    this.states = new FileStates(ledger);
    this.landing = landing;
    this.given = given.stream().map(NamedFile::file).toList();
    this.outsideLanding =
        given.stream().filter(f -> !f.inLanding()).map(f -> f.file().name()).collect(toSet());
    this.wrongYears = new WrongYearCheck(ledger);
  }

  /** The spec of a load that takes its files from an {@link Upstream}. */
  public static RunSpec fromUpstream() {
    return SPEC.choosingFiles(false);
  }

  /** Loads what is new in the landing folder. */
  public static void landing(RunContext context, Optional<PeriodRange> range, boolean forced) {
    context.replacer().finishInterrupted();
    Landing landing = context.workspace().landing().awaitAndScan(context.run().ledger());
    Load load = new Load(context, Optional.of(landing), List.of(), forced);

    // With archive: move, a loaded file that is still in landing is yet to be deleted.
    boolean move = context.workspace().settings().source().move();
    load.loadPeriods(
        (move ? landing.periods() : landing.unsettledPeriods())
            .stream().filter(period -> PeriodRange.allows(range, period.digits())).toList());

    StandingRefusals.refuseStrays(context, load.landing.orElseThrow(), range);
    StandingRefusals.lift(context.run(), context.workspace(), context.files().rejects());
    landing.requireWhole();
  }

  /** Loads these files, whatever their names, into one period. */
  public static void files(
      RunContext context, PeriodId period, List<Address> addresses, boolean forced) {
    TableContext workspace = context.workspace();
    Ledger ledger = context.run().ledger();
    List<NamedFile> files =
        NamedFile.all(
            workspace,
            addresses.stream()
                .filter(address -> !NamedFile.wasMovedInto(period, workspace, ledger, address))
                .toList());
    context.replacer().finishInterrupted();
    files.forEach(file -> file.checkNotLoadedElsewhere(ledger, period));
    new Load(context, Optional.empty(), files, forced).loadPeriods(List.of(period));
    StandingRefusals.lift(context.run(), workspace, context.files().rejects());
  }

  private void loadPeriods(List<PeriodId> periods) {
    replacer.replace(
        periods.stream().filter(period -> !run.report().hasProblem(period)).toList(), this);
    replacer.replace(wrongYears.noLongerAlone(), this);
    copies.record();
    if (!learned.isEmpty()) {
      run.record(new Entry.Checksums(learned));
    }
  }

  @Override
  public void refresh() {
    landing = landing.map(old -> workspace.landing().awaitAndScan(ledger));
    states = new FileStates(ledger);
    learned.clear();
  }

  /** Checks for a wrong year only if the period came from a file name, not the command line. */
  @Override
  public void approve(Version next) {

    landing.ifPresent(folder -> wrongYears.check(next, folder.periods()));
    judge.judge(next, SPEC.name());
    copies.checkOtherPeriods(next, fresh);
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    if (!ledger.period(period).unfinished().isEmpty()) {
      // The period's recovery failed. Building on the current version would abandon that change.
      return Optional.empty();
    }
    fresh = newFiles(period);
    if (fresh.isEmpty()) {
      return Optional.empty();
    }
    FuturePeriodCheck.check(workspace, period, fresh);
    refuseDoubted(period);
    Optional<Version> current = ledger.period(period).current();
    Map<Boolean, List<LandingFile>> outside =
        fresh.stream().collect(groupingBy(file -> outsideLanding.contains(file.name())));
    List<PeriodRequest.Input> inputs = new ArrayList<>();
    List<FileFingerprint> taken = new ArrayList<>();
    files
        .take(period, outside.getOrDefault(false, List.of()))
        .forEach(
            (file, copy) -> {
              inputs.add(input(file, copy, PeriodResult.Source.LANDING));
              taken.add(copies.fingerprint(file, copy));
            });
    files
        .take(period, outside.getOrDefault(true, List.of()))
        .forEach((file, copy) -> inputs.add(input(file, copy, PeriodResult.Source.GIVEN)));
    if (inputs.size() < fresh.size()) {
      StandingRefusals.holdPending(run, period);
    }
    if (inputs.isEmpty()) {
      return Optional.empty();
    }
    Set<String> names = inputs.stream().map(PeriodRequest.Input::name).collect(toSet());
    Version.Kind kind = current.isPresent() ? Version.Kind.STRAGGLER : Version.Kind.LOAD;
    for (Version.SourceFile file : current.map(Version::files).orElse(List.of())) {
      if (names.contains(file.name())) {
        kind = Version.Kind.GROWTH;
      } else {
        inputs.add(files.recorded(current.orElseThrow(), file));
      }
    }
    return Optional.of(
        new PeriodRequest(
                period,
                kind,
                null,
                ReplaceMode.OVERWRITE,
                inputs,
                current.orElse(null),
                taken,
                List.of())
            .checkingRows(current.map(this::leftLanding).orElse(Set.of())));
  }

  /**
   * A file that was compressed in place is still there. Recovered rows were never a landing file,
   * and {@link RecoveredRows} compares them itself.
   */
  private Set<String> leftLanding(Version version) {
    Set<String> present =
        offered(version.processTime()).stream()
            .flatMap(
                file ->
                    Stream.of(
                        file.name(),
                        fresh.contains(file) ? file.name() : FileNames.uncompressed(file.name())))
            .collect(toSet());
    return version.files().stream()
        .filter(file -> landing.isPresent() && file.inLanding())
        .map(Version.SourceFile::name)
        .filter(name -> !name.equals(RecoveredRows.NAME) && !present.contains(name))
        .collect(toSet());
  }

  /** Records the refusal for {@code status}, only once however often a scheduled run meets it. */
  @Override
  public void refused(PeriodId period, Refusal refusal) {
    Entry.Refused entry =
        new Entry.Refused(period, states.digest(offered(period)), refusal.getMessage());
    if (ledger.refusal(period).filter(last -> last.followedBy(entry).equals(last)).isEmpty()) {

      run.record(entry);
    }
  }

  /** Loading a file that {@code adopt} could not place may undo a correction or a withdrawal. */
  private void refuseDoubted(PeriodId period) {
    for (LandingFile file : offered(period)) {
      if (ledger.refusal(period).filter(last -> last.doubts(file.name())).isPresent()
          && !states.of(period, file).isSettled()) {
        throw new Refusal(
            "adopt could not tell whether the table is meant to have "
                + Wording.printable(file.name())
                + ".\nIf it was corrected, rolled back, withdrawn or skipped: restate skip "
                + Wording.shellWord(file.name())
                + " --reason TEXT\nIf it is still to be loaded, move it out of landing, run restate adopt, and put it back.");
      }
    }
  }

  private List<LandingFile> offered(PeriodId period) {
    return landing.map(folder -> folder.files(period)).orElse(given);
  }

  private PeriodRequest.Input input(
      LandingFile file, Archive.ArchivedFile copy, PeriodResult.Source origin) {

    return new PeriodRequest.Input(
        file.name(), copy, origin == PeriodResult.Source.LANDING, files.readSpec().get(), origin);
  }

  /** Returns the files that are new and no copies, and the loaded ones that have grown. */
  private List<LandingFile> newFiles(PeriodId period) {
    List<LandingFile> unknown = new ArrayList<>();
    List<LandingFile> grown = new ArrayList<>();
    List<String> changed = new ArrayList<>();
    List<LandingFile> pending = new ArrayList<>();
    for (LandingFile file : offered(period)) {
      boolean inLanding = !outsideLanding.contains(file.name());
      switch (inLanding ? states.of(period, file) : states.afterReading(period, file)) {
        case NEW -> unknown.add(file);
        case PENDING -> pending.add(file);
        case CHANGED -> {
          if (states.hasOnlyGrown(period, file)) {
            grown.add(file);
          } else {
            changed.add(file.name());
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
          Wording.some(changed)
              + " changed after being loaded.\nTo replace the old rows: restate reprocess"
              + " --process-time "
              + period
              + (outsideLanding.contains(changed.get(0))
                  ? " --from DIR"
                  : "\nTo keep them: restate skip "
                      + Wording.shellWord(changed.get(0))
                      + " --reason TEXT")
              + (workspace.settings().source().move()
                  ? "\nIf it only has further rows, give it a new name."
                  : ""));
    }
    return Stream.concat(grown.stream(), copies.withoutCopies(period, unknown).stream()).toList();
  }

  /** Notes a handled file's checksum to avoid rereading it, and finishes an interrupted move. */
  private void tidyLoadedFile(PeriodId period, LandingFile file) {
    states.learned(file).ifPresent(learned::add);
    ledger
        .files()
        .lastTaken(file.name())
        .ifPresent(
            taken ->
                run.unlessDryRun(
                    () ->
                        files.deleteFromLanding(
                            period, List.of(file.fingerprint(taken.sha256())))));
  }
}
