package restate.command.doctor;

import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.platform.Platform;
import restate.read.task.TaskChecksums;
import restate.read.task.TaskRunner;
import restate.report.Checkup;
import restate.storage.FolderRights;
import restate.storage.Location;
import restate.storage.TableFolders;

/** The checks of {@code doctor} that need no Hive. Each returns what it found, or fails. */
record FolderChecks(TableFolders folders, Platform platform, Checkup checkup) {
  String state(Ledger ledger) {
    FolderRights.makeOwnFolder(folders.state());
    Location probe = probeIn(folders.state());
    try {
      if (!probe.create(new byte[0]) || probe.create(new byte[0])) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            folders.state()
                + " lets one file be created twice. Put state on HDFS, a disk, or a store that honours If-None-Match.");
      }
    } finally {
      probe.deleteQuietly();
    }
    if (!ledger.unfinished().isEmpty()) {
      checkup.warn(
          "state",
          "Unfinished: " + Wording.some(ledger.unfinished()) + ". To finish: restate load");
    }
    return folders.state()
        + " is writable; its ledger has "
        + Wording.count(ledger.summaries().size(), "period")
        + ".";
  }

  String landing(Ledger ledger) {
    Landing landing = new LandingScanner(folders, platform).scan(ledger).requireWhole();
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
    if (folders.settings().source().move()) {
      tryMove(busiest);
    }
    landing
        .strays(new PresentSettings(folders.settings(), ledger)::offlineReadSpec)
        .found()
        .forEach(stray -> checkup.warn("landing", stray.advice()));
    if (landing.folder().isEncrypted() && !folders.state().isEncrypted()) {
      checkup.warn(
          "landing",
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
    FolderRights.makeOwnFolder(folders.staging());
    Location folder = probeIn(folders.state());
    try {
      folder.child("probe").create(new byte[1]);
      TaskChecksums.tryOut(runner, folder.child("probe"), folder);
    } finally {
      folder.deleteQuietly();
    }
    return "A task has run, and has written in " + folders.state() + ".";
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
