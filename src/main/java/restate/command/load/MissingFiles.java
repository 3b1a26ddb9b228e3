package restate.command.load;

import static java.util.stream.Collectors.toCollection;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.landing.FileNames;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.commit.Run;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.PeriodId;

/**
 * Decides what a reprocess does about loaded files that its folder lacks.
 *
 * @param folder the folder of corrections, or else landing
 */
record MissingFiles(
    Run run, Reprocess.Request request, Landing folder, PeriodId period, FileStates states) {

  /**
   * Returns the names of the files whose rows are to go, or refuses if that is the operator's
   * choice.
   *
   * @param moved an interrupted change that has taken files out of landing
   */
  List<String> toDrop(Optional<Version> base, Optional<PeriodChange> moved) {
    boolean corrects = request.from().isPresent();
    boolean drop = request.chooses(Reprocess.Missing.DROP);
    boolean moves = run.settings().source().move();
    List<Version.SourceFile> had = base.map(Version::files).orElse(List.of());
    Set<String> present =
        folder.files(period).stream().map(LandingFile::name).collect(toCollection(HashSet::new));
    if (present.isEmpty()) {
      if (corrects) {
        throw new Refusal(
            folder.folder() + " has no file of this period. Check --from, and the files' names.");
      }
      // Where files are moved, the same command finds landing empty when it is run again.
      if (drop && !moves && had.stream().anyMatch(Version.SourceFile::inLanding)) {
        throw new Refusal(
            "Landing has none of its files, so --missing drop would take out every row.\nTo do that: restate reprocess --process-time "
                + period
                + " --empty\nTo drop only some files, put the others in a folder and pass it with --from.");
      }
      return List.of();
    }
    if (!corrects) {
      // A copy that was compressed in place is the loaded file itself.
      folder.files(period).stream()
          .filter(file -> base.flatMap(version -> version.file(file.name())).isEmpty())
          .filter(file -> states.of(period, file) == FileStates.State.LOADED)
          .forEach(copy -> present.add(FileNames.uncompressed(copy.name())));
      moved.ifPresent(change -> change.taken().forEach(file -> present.add(file.name())));
    }
    List<String> missing =
        had.stream()
            .filter(file -> !present.contains(file.name()) && (file.inLanding() || corrects))
            .map(Version.SourceFile::name)
            .toList();
    if (!missing.isEmpty() && request.missing().isEmpty()) {
      throw new Refusal(
          folder.folder()
              + " has files of this period, but not "
              + Wording.some(missing)
              + ".\nAdd --missing keep to take those from the archive, or --missing drop to take"
              + " their rows out.");
    }
    if (!drop || missing.isEmpty()) {
      return List.of();
    }
    folder.requireWhole();
    if (!corrects && moves) {
      checkNotLeftovers(base, missing);
    }
    return missing;
  }

  /**
   * Refuses if landing may hold only what an interrupted reprocess had yet to remove. Running it
   * again must not drop the files that it did remove.
   */
  private void checkNotLeftovers(Optional<Version> base, List<String> missing) {
    boolean isConsequence = base.filter(version -> version.kind().isConsequence()).isPresent();
    Optional<Version> own = isConsequence ? run.ledger().period(period).lastOwnVersion() : base;
    if (own.filter(version -> version.kind() == Version.Kind.REPROCESS).isPresent()
        && folder.files(period).stream().allMatch(this::isUnchangedAndLoaded)) {
      throw new Refusal(
          "Landing has only loaded files, which an interrupted reprocess may have left behind.\nTo finish that one: restate load\nTo drop "
              + Wording.some(missing)
              + ", put the other files in a folder and pass it with --from.");
    }
  }

  private boolean isUnchangedAndLoaded(LandingFile file) {
    return states.isAsLastTaken(file)
        && states.afterReading(period, file) == FileStates.State.LOADED;
  }
}
