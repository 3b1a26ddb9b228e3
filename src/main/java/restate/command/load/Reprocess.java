package restate.command.load;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.commit.Run;
import restate.commit.replace.PeriodReplacer;
import restate.config.Address;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.storage.Location;

/** Replaces periods with their files as they are now, read with the current configuration. */
public final class Reprocess extends Intake {
  public static final RunSpec SPEC = RunSpec.loading("reprocess");

  private final Request request;
  private FileStates states;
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
      boolean forced) {
    boolean chooses(Missing choice) {
      return missing.equals(Optional.of(choice));
    }
  }

  private Reprocess(RunContext context, Request request) {
    super(context, request.forced());
    this.request = request;
    refresh();
  }

  public static void perform(RunContext context, Request request) {
    Run run = context.run();
    PeriodReplacer replacer = context.replacer();
    // An interrupted change to one of these periods is superseded, unless this one is refused.
    replacer.finishInterrupted(period -> !request.range().contains(period));
    Reprocess reprocess = new Reprocess(context, request);
    reprocess.corrections.ifPresent(reprocess::refuseUnnamed);
    List<Entry.Refused> refusals = run.ledger().refusals();
    reprocess.replace(replacer, reprocess.periods());
    if (request.from().isPresent()) {
      StandingRefusals.restore(run, refusals);
    }
    replacer.finishInterrupted(
        period -> request.range().contains(period) && !run.report().hasFailed(period));
    StandingRefusals.lift(run, context.files().rejects());
    if (request.from().isEmpty() && !request.empty()) {
      reprocess.landing.ifPresent(Landing::requireWhole);
    }
  }

  @Override
  public void refresh() {

    states = new FileStates(ledger, files.archive().checksumDelegate());
    landing = run.settings().landing().map(any -> awaitAndScan());
    Optional<Location> from = request.from().map(run.folders().storage()::open);
    corrections =
        from.map(
            folder -> Landing.ofCorrections(folder, run.settings(), ledger, this::periodHolding));
  }

  /** A range passes over the periods of which nothing is known. A single period is always tried. */
  private List<PeriodId> periods() {
    PeriodRange range = request.range();
    if (range.isSingle()) {
      return List.of(range.first());
    }
    SourceSettings source = run.settings().source();
    Stream<PeriodId> all = source.period().between(range.first(), range.last(), source.nameZone());
    if (request.empty()) {
      return all.toList();
    }
    Set<PeriodId> known = new TreeSet<>(folder().map(Landing::periods).orElse(Set.of()));
    if (corrections.isEmpty()) {
      ledger.periods(Optional.of(range)).stream()
          .filter(period -> base(period).filter(version -> !version.files().isEmpty()).isPresent())
          .forEach(known::add);
    }
    known.removeIf(period -> !range.contains(period));
    if (known.isEmpty()) {
      return List.of(range.first());
    }
    List<PeriodId> without = all.filter(period -> !known.contains(period)).toList();
    if (!without.isEmpty()) {
      run.report().warn("No files, so left as they are: " + Wording.some(without) + ".");
    }
    return List.copyOf(known);
  }

  /** Refuses a folder of corrections in which a file with rows belongs to no period. */
  private void refuseUnnamed(Landing folder) {
    List<String> unnamed =
        folder.strays(() -> Optional.of(files.readSpec().get())).found().stream()
            .map(found -> found.stray().file().name())
            .toList();
    if (!unnamed.isEmpty()) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          "No period was reprocessed, since "
              + folder.folder()
              + " has rows in files whose names give no period, or are temporary: "
              + Wording.some(unnamed)
              + ".\nRename them, or take them out of the folder.");
    }
  }

  /** Returns the folder of corrections, or else landing. */
  private Optional<Landing> folder() {
    return corrections.or(() -> landing);
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    Optional<Version> base = base(period);
    FileSelection selection = new FileSelection(files, period, base);
    moved(period).ifPresent(selection::carryOn);
    if (request.empty()) {
      selection.dropAll();
    } else {
      if (folder().isPresent()) {
        MissingFiles missing = new MissingFiles(run, request, folder().get(), period, states);
        missing.toDrop(base, moved(period)).forEach(selection::drop);
      }
      fresh.replaceValues(
          period,
          withoutCopies(
              period,
              corrections.map(folder -> folder.files(period)).orElseGet(() -> notLoaded(period)),
              selection));
      refuseFuture(period);
      if (corrections.isPresent()) {
        fresh.get(period).forEach(file -> correct(period, file, selection));
      } else {
        selectFresh(period, files.take(period, fresh.get(period)), selection);
      }
      if (selection.isEmpty()) {
        throw noFiles(period, base);
      }
      if (!request.forced()) {
        selection.checkReplacements();
      }
    }
    PeriodRequest next = selection.toReprocess();
    return Optional.of(request.chooses(Missing.KEEP) ? next : next.checkingRows(Set.of()));
  }

  /** Skips the wrong-year check for a single period, which is how a user forces such a name. */
  @Override
  public void approve(Version next) {
    if (!request.range().isSingle()) {
      folder().ifPresent(folder -> wrongYears.check(next, folder.periods()));
    }
    if (!request.empty() && request.from().isEmpty() && !request.chooses(Missing.DROP)) {
      base(next.processTime())
          .ifPresent(old -> FileSelection.checkKeepsAdoptedRows(old, next, ledger.cutoffs()));
    }
    try {
      if (!request.empty()) {
        judge.judge(next, SPEC.name());
      }
      if (!request.chooses(Missing.KEEP)) {
        copies.checkOtherPeriods(next, fresh.get(next.processTime()));
      }
    } catch (Refusal refusal) {
      // Readers wait while landing has a correction that cannot be loaded.
      record(next.processTime(), states, landingFiles(next.processTime()), true, refusal);
      throw refusal;
    }
  }

  /** A correction in landing that has too many bad rows never gets as far as its approval. */
  @Override
  public void refused(PeriodId period, Refusal refusal) {
    if (refusal.badRows() > 0 && corrections.isEmpty() && fresh.containsKey(period)) {
      record(period, states, landingFiles(period), true, refusal);
    }
  }

  /** Returns the version to start from. An interrupted first load may have the only files. */
  private Optional<Version> base(PeriodId period) {
    PeriodHistory history = ledger.period(period);
    return moved(period)
        .map(PeriodChange::version)
        .or(history::current)
        .or(() -> history.lastUnfinished().map(PeriodChange::version));
  }

  /** Returns an interrupted change that moved files out of landing, which only it records. */
  private Optional<PeriodChange> moved(PeriodId period) {
    Set<String> present = landingFiles(period).stream().map(LandingFile::name).collect(toSet());
    return ledger
        .period(period)
        .lastUnfinished()
        .filter(change -> run.settings().source().move())
        .filter(change -> change.taken().stream().anyMatch(file -> !present.contains(file.name())));
  }

  /**
   * Leaves out the copies among the files that are new to the period. If the operator chooses the
   * files, one with the bytes of a file that the period no longer has is meant to be loaded.
   */
  private List<LandingFile> withoutCopies(
      PeriodId period, List<LandingFile> offered, FileSelection selection) {
    boolean chosen = corrections.isPresent() || request.chooses(Missing.DROP);
    Set<String> names = offered.stream().map(LandingFile::name).collect(toSet());
    Stream<LandingFile> replacing = offered.stream().filter(file -> selection.keeps(file.name()));
    List<LandingFile> added =
        offered.stream().filter(file -> !selection.keeps(file.name())).toList();
    List<LandingFile> originals =
        chosen
            ? copies.withoutCopies(
                period, added, selection.kept().filter(file -> !names.contains(file.name())))
            : copies.withoutCopies(period, added);
    return Stream.concat(replacing, originals.stream()).toList();
  }

  /** Returns the landing files whose bytes have not been loaded. */
  private List<LandingFile> notLoaded(PeriodId period) {
    List<LandingFile> found = new ArrayList<>();
    states.prefetch(landingFiles(period));
    for (LandingFile file : landingFiles(period)) {
      switch (states.afterReading(period, file)) {
        case NEW, CHANGED -> found.add(file);
        case PENDING -> {
          files.reportPending(file);
          StandingRefusals.holdPending(run, period);
        }
        case LOADED, SKIPPED -> {}
      }
    }
    return found;
  }

  private void correct(PeriodId period, LandingFile file, FileSelection selection) {
    Archive.ArchivedFile given = files.take(period, List.of(file)).get(file);
    if (given == null) {
      throw new Refusal(Wording.printable(file.name()) + " changed while it was read. Try again.");
    }
    selection.takeGiven(file, given);
    // Mark the corrected landing file as handled too, or the next load would pick it up.
    for (LandingFile other : landingFiles(period)) {
      if (other.name().equals(file.name()) && states.afterReading(period, other).isLoadable()) {
        files
            .takeUnread(period, other)
            .ifPresent(copy -> selection.passOver(other.fingerprint(copy.sha256())));
      }
    }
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
    return ledger.periods(Optional.of(request.range())).stream()
        .filter(period -> base(period).flatMap(version -> version.file(name)).isPresent())
        .findFirst();
  }

  private List<LandingFile> landingFiles(PeriodId period) {
    return landing.map(folder -> folder.files(period)).orElse(List.of());
  }
}
