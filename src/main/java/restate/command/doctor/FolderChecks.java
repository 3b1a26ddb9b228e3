package restate.command.doctor;

import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.StrayFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.read.task.TaskChecksums;
import restate.read.task.TaskRunner;
import restate.storage.FolderRights;
import restate.storage.Location;

/** The checks of {@code doctor} that need no Hive. Each returns what it found, or fails. */
record FolderChecks(TableContext workspace, Consumer<String> warnings) {
  String state() {
    Ledger ledger = workspace.ledgers().open();
    FolderRights.makeOwnFolder(workspace.folders().state());
    Location probe = probeIn(workspace.folders().state());
    try {
      if (!probe.create(new byte[0]) || probe.create(new byte[0])) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            workspace.folders().state()
                + " lets one file be created twice. Put state on HDFS, a disk, or a store that honours If-None-Match.");
      }
    } finally {
      probe.deleteQuietly();
    }
    if (!ledger.unfinished().isEmpty()) {
      warnings.accept(
          "Unfinished: " + Wording.some(ledger.unfinished()) + ". To finish: restate load");
    }
    return workspace.folders().state()
        + " is writable; its ledger has "
        + Wording.count(ledger.summaries().size(), "period")
        + ".";
  }

  String landing(Ledger ledger) {
    Landing landing = workspace.landing().scan(ledger).requireWhole();
    List<LandingFile> files =
        landing.periods().stream().flatMap(period -> landing.files(period).stream()).toList();
    Location busiest = landing.folder();
    if (!files.isEmpty()) {
      Location newest = files.get(files.size() - 1).listed().location();
      newest.attempt(
          "read",
          () -> {
            try (InputStream in = newest.open()) {
              return in.read();
            }
          });
      busiest = newest.parent();
    }
    if (workspace.settings().source().move()) {
      tryMove(busiest);
    }
    new StrayFiles(
            landing,
            ledger,
            workspace.settings(),
            () -> new PresentSettings(workspace.settings(), ledger).offlineReadSpec(),
            workspace.clock().instant())
        .found()
        .forEach(stray -> warnings.accept(stray.advice()));
    if (landing.folder().isEncrypted() && !workspace.folders().state().isEncrypted()) {
      warnings.accept(
          "It is in an encryption zone, and state is not, so the archive has its files in the clear.");
    }
    return landing.folder()
        + " has "
        + Wording.count(files.size(), "file")
        + " of "
        + Wording.count(landing.periods().size(), "period")
        + ".";
  }

  /**
   * Runs a job with one task, which copies a file in the state folder as it would to archive one.
   */
  String yarn(TaskRunner runner) {
    FolderRights.makeOwnFolder(workspace.folders().staging());
    Location folder = probeIn(workspace.folders().state());
    try {
      folder.child("probe").create(new byte[1]);
      TaskChecksums.tryOut(runner, folder.child("probe"), folder);
    } finally {
      folder.deleteQuietly();
    }
    return "A task has run, and has written in " + workspace.folders().state() + ".";
  }

  /** With {@code archive: move} files are deleted from landing. */
  private void tryMove(Location landing) {
    Location probe = probeIn(landing);
    try {
      probe.create(new byte[0]);
      probe.delete();
    } finally {
      probe.deleteQuietly();
    }
  }

  private static Location probeIn(Location folder) {
    return folder.child(".doctor-" + UUID.randomUUID());
  }
}
