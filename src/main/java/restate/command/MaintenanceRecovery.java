package restate.command;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.command.adopt.TableImport;
import restate.command.compact.PartitionRewrite;
import restate.command.expire.Expire;
import restate.commit.Run;
import restate.error.Failure;
import restate.ledger.Entry;

/** Finishes an interrupted compaction, expiry or copy, before a writing command's own work. */
public final class MaintenanceRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceRecovery.class);

  private MaintenanceRecovery() {}

  /** Leaves those of the kind that the command deals with itself. */
  public static void finish(Run run, String ownKind) {
    for (Entry.MaintenanceIntent chore : run.ledger().maintenance().chores()) {
      if (run.target().lostPosition().isPresent()) {
        // Only a take-over comes here. The newer ledger has dealt with it, and may have gone on.
        if (chore instanceof Entry.CompactionIntent) {
          run.record(new Entry.Finished(chore.kind()));
        }
      } else if (!chore.kind().equals(ownKind)) {
        LOG.info(
            "{} an interrupted {}.", run.isDryRun() ? "Would finish" : "Finishing", chore.kind());
        finish(run, chore);
      }
    }
  }

  /** Only a copy holds up other work, since a load could take its periods for new ones. */
  private static void finish(Run run, Entry.MaintenanceIntent chore) {
    if (chore instanceof Entry.ImportIntent copying) {
      TableImport.finish(run, copying);
      return;
    }
    try {
      if (chore instanceof Entry.CompactionIntent rewriting) {
        PartitionRewrite.finish(run, rewriting);
      } else {
        Expire.finish(run);
      }
    } catch (Failure e) {
      if (!e.code().affectsOneStep()) {
        throw e;
      }
      // What follows connects anew, and ends this session before it changes anything.
      run.target().close();
      run.report()
          .warn("The interrupted " + chore.kind() + " is still unfinished. " + e.getMessage());
    }
  }
}
