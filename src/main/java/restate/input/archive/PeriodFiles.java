package restate.input.archive;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.input.landing.LandingFile;
import restate.ledger.FileFingerprint;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.report.Progress;
import restate.report.RunReport;
import restate.storage.Location;

/**
 * Moves one run's files between landing and the archive.
 *
 * @param readSpec says how files are read today. Its first call connects to Hive.
 */
public record PeriodFiles(
    TableSettings settings,
    Supplier<Optional<Location>> landing,
    Archive archive,
    RejectStore rejects,
    Supplier<ReadSpec> readSpec,
    RunReport report,
    Progress progress) {
  public void reportPending(LandingFile file) {
    report.pending(file.name(), file.waitingFor().orElse("it changed while it was read"));
  }

  public PeriodRequest.Input recorded(Version version, Version.SourceFile file) {
    return PeriodRequest.Input.recorded(version, file, archive, landing.get());
  }

  public List<PeriodRequest.Input> recorded(Version version) {
    return version.files().stream().map(file -> recorded(version, file)).toList();
  }

  /** Whether the archive or landing has its bytes. */
  public boolean isAtHand(ProcessTime period, Version.SourceFile file) {
    return archive.holds(period, file.sha256()) || !stillInLanding(Stream.of(file)).isEmpty();
  }

  /** Those of these files that lie in landing, so that taking them out of a period can last. */
  public List<FileFingerprint> stillInLanding(Stream<Version.SourceFile> files) {
    return files
        .flatMap(
            file ->
                landing.get().flatMap(folder -> folder.child(file.name()).stat()).stream()
                    .filter(listed -> !listed.isFolder() && listed.size() == file.size())
                    .map(listed -> LandingFile.given(file.name(), listed))
                    .filter(found -> found.matches(file.sha256()))
                    .map(found -> found.fingerprint(file.sha256())))
        .distinct()
        .toList();
  }

  /**
   * Takes landing files into the archive, as the route does that. One that changes meanwhile is
   * left out, and reported as pending.
   */
  public Map<LandingFile, Archive.ArchivedFile> take(ProcessTime period, List<LandingFile> files) {
    return take(period, files, settings.route() == RouteName.CLUSTER);
  }

  /** The same for files that must stay where they are, whatever the route. */
  public Map<LandingFile, Archive.ArchivedFile> copy(ProcessTime period, List<LandingFile> files) {
    return take(period, files, false);
  }

  private Map<LandingFile, Archive.ArchivedFile> take(
      ProcessTime period, List<LandingFile> files, boolean byRename) {
    if (files.isEmpty()) {
      return Map.of();
    }
    progress.step(Progress.Step.ARCHIVE, period.digits());
    // Connecting and copying take about as long as each other, and neither fills the cores.
    Map<LandingFile, Archive.ArchivedFile> taken =
        byRename ? archive.takeInPlace(period, files) : archive.take(period, files, this::connect);
    files.stream().filter(file -> !taken.containsKey(file)).forEach(this::reportPending);
    return taken;
  }

  /**
   * With {@code archive: move}, removes committed files whose bytes the archive is seen to hold.
   */
  public void deleteFromLanding(ProcessTime period, List<FileFingerprint> committed) {
    if (!settings.source().move() || committed.isEmpty()) {
      return;
    }
    progress.step(Progress.Step.CLEAR_LANDING, period.digits());
    for (FileFingerprint file : committed) {
      landing
          .get()
          .flatMap(folder -> folder.child(file.name()).stat())
          .filter(listed -> archive.holds(period, file.sha256()))
          .filter(listed -> LandingFile.given(file.name(), listed).matches(file.sha256()))
          .ifPresent(listed -> listed.location().delete());
    }
  }

  private void connect() {
    requireNonNull(readSpec.get());
  }
}
