package restate.run;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import restate.config.Route;
import restate.ledger.Sighting;
import restate.ledger.Version;
import restate.source.Archive;
import restate.source.LandingFile;
import restate.time.ProcessTime;

/** Moves one run's files between landing and the archive. */
public record RunFiles(
    Workspace workspace, Archive archive, Target target, RunReport report, boolean preview) {
  public Order.Input recorded(Version version, Version.SourceFile file) {
    return Order.Input.recorded(version, file, archive, workspace.landing());
  }

  public List<Order.Input> recorded(Version version) {
    return version.files().stream().map(file -> recorded(version, file)).toList();
  }

  /** Whether the archive or landing has its bytes. */
  public boolean isAtHand(ProcessTime period, Version.SourceFile file) {
    return archive.holds(period, file.sha256()) || !stillInLanding(Stream.of(file)).isEmpty();
  }

  /** Those of these files that lie in landing, so that taking them out of a period can last. */
  public List<Sighting> stillInLanding(Stream<Version.SourceFile> files) {
    return files
        .flatMap(
            file ->
                workspace.landing().flatMap(folder -> folder.child(file.name()).look()).stream()
                    .filter(listed -> !listed.isFolder() && listed.size() == file.size())
                    .map(listed -> LandingFile.given(file.name(), listed))
                    .filter(found -> found.matches(file.sha256()))
                    .map(found -> found.sighting(file.sha256())))
        .distinct()
        .toList();
  }

  /**
   * Takes landing files into the archive, as the route does that. One that changes meanwhile is
   * left out, and reported as pending.
   */
  public Map<LandingFile, Archive.Copy> take(ProcessTime period, List<LandingFile> files) {
    return take(period, files, workspace.settings().route() == Route.CLUSTER);
  }

  /** The same for files that must stay where they are, whatever the route. */
  public Map<LandingFile, Archive.Copy> copy(ProcessTime period, List<LandingFile> files) {
    return take(period, files, false);
  }

  private Map<LandingFile, Archive.Copy> take(
      ProcessTime period, List<LandingFile> files, boolean byRename) {
    if (files.isEmpty()) {
      return Map.of();
    }
    workspace.progress().step(Progress.Step.ARCHIVE, period.digits());
    // Connecting and copying take about as long as each other, and neither fills the cores.
    Map<LandingFile, Archive.Copy> taken =
        byRename ? archive.takeInPlace(period, files) : archive.take(period, files, target::recipe);
    files.stream().filter(file -> !taken.containsKey(file)).forEach(report::pending);
    return taken;
  }

  /**
   * With {@code archive: move}, removes committed files whose bytes the archive is seen to hold.
   */
  public void clearLanding(ProcessTime period, List<Sighting> committed) {
    if (preview || !workspace.settings().source().move() || committed.isEmpty()) {
      return;
    }
    workspace.progress().step(Progress.Step.CLEAR_LANDING, period.digits());
    for (Sighting file : committed) {
      workspace
          .landing()
          .flatMap(folder -> folder.child(file.name()).look())
          .filter(listed -> archive.holds(period, file.sha256()))
          .filter(listed -> LandingFile.given(file.name(), listed).matches(file.sha256()))
          .ifPresent(listed -> listed.location().delete());
    }
  }
}
