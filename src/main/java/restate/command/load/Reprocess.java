package restate.command.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.commit.replace.PeriodReplacer;
import restate.config.Address;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** Replaces periods with their files as they are now, read with the current configuration. */
public final class Reprocess implements FileSelector {
  public static final RunSpec SPEC = RunSpec.loading("reprocess");

  private final Run run;
  private final TableContext workspace;
  private final PeriodFiles files;
  private final Request request;
  private final WrongYearCheck wrongYears;
  private final PeriodJudge judge;
  private final CopyFinder copies;
  private FileStates states;
  private Optional<Landing> landing = Optional.empty();
  private Optional<Landing> corrections = Optional.empty();

  /** The new and changed files of the period that was selected last. */
  private List<LandingFile> fresh = List.of();

  /** What to do about recorded files that the folder lacks. */
  public enum Missing {
    KEEP,
    DROP
  }

  /**
   * The command's flags.
   *
   * @param forced whether to let through a period that fails an expectation
   * @param empty whether the periods are to hold nothing
   */
  public record Request(
      PeriodRange range,
      Optional<Address> from,
      Optional<Missing> missing,
      boolean empty,
      boolean forced) {}

  private Reprocess(Run run, TableContext workspace, PeriodFiles files, Request request) {
    this.copies = new CopyFinder(run, files);
    this.run = run;
    this.workspace = workspace;
    this.files = files;
    this.request = request;
    this.judge = new PeriodJudge(run, workspace.settings(), request.forced());
    this.wrongYears = new WrongYearCheck(run.ledger());
    refresh();
  }

  public static void perform(RunContext context, Request request) {
    Run run = context.run();
    PeriodReplacer replacer = context.replacer();
    // An interrupted change to one of these periods is superseded, unless this one is refused.
    replacer.finishInterrupted(period -> !request.range().contains(period));
    Reprocess reprocess = new Reprocess(run, context.workspace(), context.files(), request);
    reprocess.corrections.ifPresent(folder -> ReprocessPeriods.refuseUnnamed(folder, context));
    List<PeriodId> periods =
        new ReprocessPeriods(run, context.workspace())
            .inRange(
                request,
                reprocess.corrections.or(() -> reprocess.landing),
                period ->
                    reprocess
                        .base(period)
                        .filter(version -> !version.files().isEmpty())
                        .isPresent());
    replacer.replace(periods, reprocess);
    replacer.replace(reprocess.wrongYears.noLongerAlone(), reprocess);
    reprocess.copies.record();
    replacer.finishInterrupted(
        period -> request.range().contains(period) && !run.report().hasFailed(period));
    StandingRefusals.lift(run, context.workspace(), context.files().rejects());
    if (request.from().isEmpty() && !request.empty()) {
      reprocess.landing.ifPresent(Landing::requireWhole);
    }
  }

  @Override
  public void refresh() {

    states = new FileStates(run.ledger(), files.archive().remote());
    landing =
        workspace.folders().landing().map(folder -> workspace.landing().awaitAndScan(run.ledger()));
    corrections =
        request
            .from()
            .map(workspace.folders().storage()::open)
            .map(
                folder ->
                    Landing.ofCorrections(
                        folder, workspace.settings().source(), this::periodHolding));
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    Optional<Version> base = base(period);
    ReprocessSelection selection = new ReprocessSelection(files, period, base);
    moved(period).ifPresent(selection::carryOn);
    if (request.empty()) {
      selection.dropAll();
    } else {
      corrections
          .or(() -> landing)
          .ifPresent(
              folder ->
                  new MissingFiles(
                          run,
                          request,
                          folder,
                          period,
                          states,
                          workspace.settings().source().move())
                      .toDrop(base, moved(period))
                      .forEach(selection::drop));
      fresh =
          withoutCopies(
              period,
              corrections.map(folder -> folder.files(period)).orElseGet(() -> notLoaded(period)),
              selection);
      FuturePeriodCheck.check(workspace, period, fresh);
      if (corrections.isPresent()) {
        fresh.forEach(file -> correct(period, file, selection));
      } else {
        files
            .take(period, fresh)
            .forEach(
                (file, copy) -> selection.takeFromLanding(copies.fingerprint(file, copy), copy));
      }
      if (selection.isEmpty()) {
        throw noFiles(period, base);
      }
      if (!request.forced()) {
        selection.checkReplacements();
      }
    }
    return Optional.of(
        keepsBoth() ? selection.request() : selection.request().checkingRows(Set.of()));
  }

  /** Skips the wrong-year check for a single period, which is how a user forces such a name. */
  @Override
  public void approve(Version next) {
    if (!request.range().isSingle()) {
      corrections.or(() -> landing).ifPresent(folder -> wrongYears.check(next, folder.periods()));
    }
    if (!request.empty()
        && request.from().isEmpty()
        && !request.missing().equals(Optional.of(Missing.DROP))) {
      base(next.processTime())
          .ifPresent(
              old -> ReprocessSelection.checkKeepsAdoptedRows(old, next, run.ledger().cutoffs()));
    }
    try {
      if (!request.empty()) {
        judge.judge(next, SPEC.name());
      }
      if (!keepsBoth()) {
        copies.checkOtherPeriods(next, fresh);
      }
    } catch (Refusal refusal) {
      // Readers wait while landing has a correction that cannot be loaded.
      run.record(
          new Entry.Refused(
              next.processTime(),
              states.digest(landingFiles(next.processTime())),
              refusal.getMessage()));
      throw refusal;
    }
  }

  /** Returns the version to start from. An interrupted first load may have the only files. */
  private Optional<Version> base(PeriodId period) {
    PeriodHistory history = run.ledger().period(period);
    return moved(period)
        .map(PeriodChange::version)
        .or(history::current)
        .or(() -> history.lastUnfinished().map(PeriodChange::version));
  }

  /** Returns an interrupted change that moved files out of landing, which only it records. */
  private Optional<PeriodChange> moved(PeriodId period) {
    Set<String> present = landingFiles(period).stream().map(LandingFile::name).collect(toSet());
    return run.ledger()
        .period(period)
        .lastUnfinished()
        .filter(change -> workspace.settings().source().move())
        .filter(change -> change.taken().stream().anyMatch(file -> !present.contains(file.name())));
  }

  private boolean keepsBoth() {
    return request.missing().equals(Optional.of(Missing.KEEP));
  }

  /**
   * Leaves out the copies among the files that are new to the period. If the operator chooses the
   * files, one with the bytes of a file that the period no longer has is meant to be loaded.
   */
  private List<LandingFile> withoutCopies(
      PeriodId period, List<LandingFile> offered, ReprocessSelection selection) {
    boolean chosen = corrections.isPresent() || request.missing().equals(Optional.of(Missing.DROP));
    Set<String> names = offered.stream().map(LandingFile::name).collect(toSet());
    Map<Boolean, List<LandingFile>> replacing =
        offered.stream().collect(partitioningBy(file -> selection.keeps(file.name())));
    List<LandingFile> added = requireNonNull(replacing.get(false));
    List<LandingFile> originals =
        chosen
            ? copies.withoutCopies(
                period, added, selection.kept().filter(file -> !names.contains(file.name())))
            : copies.withoutCopies(period, added);
    return Stream.concat(requireNonNull(replacing.get(true)).stream(), originals.stream()).toList();
  }

  /** Returns the landing files whose bytes have not been loaded. */
  private List<LandingFile> notLoaded(PeriodId period) {
    List<LandingFile> found = new ArrayList<>();
    states.prefetch(landingFiles(period));
    for (LandingFile file : landingFiles(period)) {
      switch (states.afterReading(period, file)) {
        case NEW, CHANGED -> found.add(file);
        case PENDING -> files.reportPending(file);
        case LOADED, SKIPPED -> {}
      }
    }
    return found;
  }

  private void correct(PeriodId period, LandingFile file, ReprocessSelection selection) {
    selection.takeCorrection(
        file,
        Optional.ofNullable(files.take(period, List.of(file)).get(file))
            .orElseThrow(
                () ->
                    new Refusal(
                        Wording.printable(file.name())
                            + " changed while it was read. Try again.")));
    // Mark the corrected landing file as handled too, or the next load would pick it up.
    landingFiles(period).stream()
        .filter(other -> other.name().equals(file.name()))
        .filter(
            other ->
                Set.of(FileStates.State.NEW, FileStates.State.CHANGED)
                    .contains(states.afterReading(period, other)))
        .forEach(
            other ->
                files
                    .takeUnread(period, other)
                    .ifPresent(copy -> selection.passOver(other.fingerprint(copy.sha256()))));
  }

  private Refusal noFiles(PeriodId period, Optional<Version> base) {
    return new Refusal(
        "There are no files to read for "
            + period
            + ".\nPut them in landing, or name their folder with --from."
            + (base.filter(version -> version.number() > 1).isPresent()
                ? "\nTo bring back earlier ones: restate rollback --process-time " + period
                : "")
            + "\nTo leave it without rows on purpose: restate reprocess --process-time "
            + period
            + " --empty");
  }

  /** Finds the period that has this file, which may have been loaded under any name. */
  private Optional<PeriodId> periodHolding(String name) {
    return run.ledger().periods(Optional.of(request.range())).stream()
        .filter(period -> base(period).flatMap(version -> version.file(name)).isPresent())
        .findFirst();
  }

  private List<LandingFile> landingFiles(PeriodId period) {
    return landing.map(folder -> folder.files(period)).orElse(List.of());
  }
}
