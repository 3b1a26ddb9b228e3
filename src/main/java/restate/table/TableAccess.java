package restate.table;

import java.util.List;
import restate.ledger.Ledger;
import restate.platform.Platform;
import restate.report.RunReport;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.TableFolders;

/**
 * The terms on which a table is opened.
 *
 * @param report takes warnings and, in a dry run, the steps that would be taken
 * @param lockCheck fails if the run has lost the table's lock
 * @param startsServer false to take a local server that has never run to have no tables
 */
public record TableAccess(
    TableFolders folders,
    Platform platform,
    Ledger ledger,
    ClaimPolicy claim,
    RunReport report,
    Runnable lockCheck,
    boolean startsServer) {
  /** Returns the terms for reading the table as it is, which needs no lock. */
  public static TableAccess reading(TableFolders folders, Platform platform, Ledger ledger) {
    return new TableAccess(
        folders, platform, ledger, ClaimPolicy.NONE, new RunReport(false), () -> {}, true);
  }

  public TableAccess withoutStartingServer() {
    return new TableAccess(folders, platform, ledger, claim, report, lockCheck, false);
  }

  public void unlessDryRun(Runnable step) {
    if (!report.isDryRun()) {
      step.run();
    }
  }

  /** Returns what deletes files under the lock. It does so in a dry run too. */
  public FencedDeleter deleter() {
    return new FencedDeleter(lockCheck);
  }

  /** Lists a folder, and then checks the lock. So nothing in the list can be a later run's. */
  public List<FileEntry> listEarlier(Location folder) {
    List<FileEntry> found = folder.list();
    lockCheck.run();
    return found;
  }
}
