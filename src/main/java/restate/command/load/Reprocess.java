package restate.command.load;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.commit.FileSelector;
import restate.commit.PeriodReplacer;
import restate.commit.Run;
import restate.config.Address;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.input.archive.PeriodFiles;
import restate.input.archive.PeriodRequest;
import restate.input.landing.FileStates;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.table.Workspace;

/** Replaces periods with their files as they are now, read with the current configuration. */
public final class Reprocess implements FileSelector {
  public static final RunSpec SPEC = RunSpec.loading("reprocess");

  private final Run run;
  private final Workspace workspace;
  private final PeriodFiles files;
  private final Request request;
  private final WrongYearCheck wrongYears;
  private final PeriodJudge judge;
  private final boolean isSweep;
  private FileStates states;
  private Optional<Landing> landing = Optional.empty();
  private Optional<Landing> corrections = Optional.empty();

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

  private Reprocess(
      Run run, Workspace workspace, PeriodFiles files, Request request, boolean isSweep) {
    this.isSweep = isSweep;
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
    Reprocess reprocess = new Reprocess(run, context.workspace(), context.files(), request, false);
    reprocess.corrections.ifPresent(folder -> StrayFiles.warnOfCorrections(folder, run.report()));
    List<ProcessTime> periods =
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
    replacer.finishInterrupted(
        period -> request.range().contains(period) && !run.report().hasFailed(period));
    StandingRefusals.lift(run, context.workspace(), context.files().rejects());
    if (request.from().isEmpty() && !request.empty()) {
      reprocess.landing.ifPresent(Landing::requireWhole);
    }
  }

  /** Returns a selector that reads these periods again, and keeps the files that landing lacks. */
  static FileSelector keepingFiles(RunContext context, PeriodRange range, boolean forced) {
    return new Reprocess(
        context.run(),
        context.workspace(),
        context.files(),
        new Request(range, Optional.empty(), Optional.of(Missing.KEEP), false, forced),
        true);
  }

  @Override
  public void refresh() {

    states = new FileStates(run.ledger(), files.archive().remote());
    landing = workspace.landing().map(folder -> workspace.awaitAndScanLanding(run.ledger()));
    corrections =
        request
            .from()
            .map(workspace.storage()::open)
            .map(
                folder ->
                    Landing.ofCorrections(
                        folder, workspace.settings().source(), this::periodHolding));
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(ProcessTime period) {
    Optional<Version> base = base(period);
    ReprocessSelection selection = new ReprocessSelection(files, period, base);
    moved(period).ifPresent(selection::carryOn);
    if (request.empty()) {
      selection.dropAll();
    } else {
      handleMissing(period, base, selection);
      if (corrections.isPresent()) {
        corrections.get().files(period).forEach(file -> correct(period, file, selection));
      } else {
        List<LandingFile> fresh = fresh(period);
        base.filter(any -> isSweep).ifPresent(version -> checkRedelivery(version, fresh));
        files.take(period, fresh).forEach(selection::takeFromLanding);
      }
      if (selection.isEmpty()) {
        throw noFiles(period, base);
      }
    }
    return Optional.of(selection.request());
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
  private Optional<Version> base(ProcessTime period) {
    PeriodHistory history = run.ledger().period(period);
    return moved(period)
        .map(PeriodChange::version)
        .or(history::current)
        .or(() -> history.lastUnfinished().map(PeriodChange::version));
  }

  /** Returns an interrupted change that moved files out of landing, which only it records. */
  private Optional<PeriodChange> moved(ProcessTime period) {
    Set<String> present = landingFiles(period).stream().map(LandingFile::name).collect(toSet());
    return run.ledger()
        .period(period)
        .lastUnfinished()
        .filter(change -> workspace.settings().source().move())
        .filter(change -> change.taken().stream().anyMatch(file -> !present.contains(file.name())));
  }

  private void handleMissing(
      ProcessTime period, Optional<Version> base, ReprocessSelection selection) {
    Optional<Landing> folder = corrections.or(() -> landing);
    Set<String> present =
        folder.stream()
            .flatMap(f -> f.files(period).stream())
            .map(LandingFile::name)
            .collect(toSet());
    if (present.isEmpty()) {
      if (corrections.isPresent()) {
        throw new Refusal(
            corrections.get().folder()
                + " has no file of this period. Check --from, and the files' names.");
      }
      if (request.missing().equals(Optional.of(Missing.DROP))) {
        run.report()
            .warn(
                "Landing has no file of "
                    + period
                    + ", so none counts as missing. To drop some, put the others in a folder and pass --from.");
      }
      return;
    }
    List<String> missing =
        base.stream()
            .flatMap(version -> version.files().stream())
            .filter(
                file ->
                    !present.contains(file.name()) && (file.inLanding() || corrections.isPresent()))
            .map(Version.SourceFile::name)
            .filter(
                name ->
                    corrections.isPresent()
                        || moved(period).stream()
                            .flatMap(change -> change.taken().stream())
                            .noneMatch(file -> file.name().equals(name)))
            .toList();
    if (!missing.isEmpty() && request.missing().isEmpty()) {
      throw new Refusal(
          folder.orElseThrow().folder()
              + " has files of this period, but not "
              + Wording.some(missing)
              + ".\nAdd --missing keep to take those from the archive, or --missing drop to take"
              + " their rows out.");
    }
    if (request.missing().equals(Optional.of(Missing.DROP)) && !missing.isEmpty()) {
      folder.ifPresent(Landing::requireWhole);
      checkNotLeftovers(period, base, missing);
      missing.forEach(selection::drop);
    }
  }

  /**
   * Refuses if landing may hold only what an interrupted reprocess had yet to remove. Running it
   * again must not drop the files that it did remove.
   */
  private void checkNotLeftovers(ProcessTime period, Optional<Version> base, List<String> missing) {
    if (corrections.isEmpty()
        && workspace.settings().source().move()
        && base.flatMap(
                version ->
                    version.kind().isConsequence()
                        ? run.ledger().period(period).lastOwnVersion()
                        : base)
            .filter(version -> version.kind() == Version.Kind.REPROCESS)
            .isPresent()
        && landingFiles(period).stream()
            .allMatch(
                file ->
                    states.isAsLastTaken(file)
                        && states.afterReading(period, file) == FileStates.State.LOADED)) {
      throw new Refusal(
          "Landing has only loaded files, which an interrupted reprocess may have left behind.\nTo finish that one: restate load\nTo drop "
              + Wording.some(missing)
              + ", put the other files in a folder and pass it with --from.");
    }
  }

  /** In a sweep, nobody has chosen {@code --missing keep} for this very period. */
  private void checkRedelivery(Version current, List<LandingFile> fresh) {
    List<LandingFile> added =
        fresh.stream().filter(file -> current.file(file.name()).isEmpty()).toList();
    landing.ifPresent(
        folder ->
            RedeliveryCheck.check(
                current, added, folder, workspace.settings(), request.forced(), run.report()));
  }

  /** Returns the landing files whose bytes have not been loaded. */
  private List<LandingFile> fresh(ProcessTime period) {
    List<LandingFile> fresh = new ArrayList<>();
    states.prefetch(landingFiles(period));
    for (LandingFile file : landingFiles(period)) {
      switch (states.afterReading(period, file)) {
        case NEW, CHANGED -> fresh.add(file);
        case PENDING -> files.reportPending(file);
        case LOADED, SKIPPED -> {}
      }
    }
    return fresh;
  }

  private void correct(ProcessTime period, LandingFile file, ReprocessSelection selection) {
    selection.takeCorrection(
        file,
        Optional.ofNullable(files.copy(period, List.of(file)).get(file))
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
                files.takeUnread(period, other).ifPresent(copy -> selection.passOver(other, copy)));
  }

  private Refusal noFiles(ProcessTime period, Optional<Version> base) {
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
  private Optional<ProcessTime> periodHolding(String name) {
    return run.ledger().periods(Optional.of(request.range())).stream()
        .filter(period -> base(period).flatMap(version -> version.file(name)).isPresent())
        .findFirst();
  }

  private List<LandingFile> landingFiles(ProcessTime period) {
    return landing.map(folder -> folder.files(period)).orElse(List.of());
  }
}
