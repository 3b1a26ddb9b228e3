package restate.command;

import restate.commit.Run;
import restate.storage.Location;

/** A folder for files that are deleted when the run ends. Its first use clears old leftovers. */
final class ScratchFolder implements AutoCloseable {
  private final Run run;
  private final Location folder;
  private boolean used;

  ScratchFolder(Run run) {
    this.run = run;
    this.folder = run.folders().state().child("scratch/" + run.platform().randomId());
  }

  Location deleteLeftoversAndGet() {
    if (!used) {
      run.deleteLeftovers(folder.parent(), any -> true);
      used = true;
    }
    return folder;
  }

  @Override
  public void close() {
    if (used) {
      folder.deleteQuietly();
    }
  }
}
