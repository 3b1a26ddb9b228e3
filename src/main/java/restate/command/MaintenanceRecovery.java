package restate.command;

import java.util.Comparator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.command.adopt.TableImport;
import restate.command.erase.Erase;
import restate.command.expire.Expire;
import restate.commit.Run;
import restate.error.Failure;
import restate.extension.RunContext;
import restate.ledger.Entry;

/**
 * Finishes an interrupted compaction, expiry, import or erasure, before a writing command's own
 * work.
 */
final class MaintenanceRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceRecovery.class);

  private MaintenanceRecovery() {}

  /** Finishes all interrupted maintenance, except the kind that the command handles itself. */
  static void finish(RunContext context, String ownKind) {
    Run run = context.run();
    // An erasure comes last, because it waits for all other changes.
    List<Entry.MaintenanceIntent> intents =
        run.ledger().maintenance().unfinishedWork().stream()
            .sorted(Comparator.comparing(Entry.ErasureIntent.class::isInstance))
            .toList();
    for (Entry.MaintenanceIntent intent : intents) {
      if (context.table().definition().lostPosition().isPresent()) {
        // Only a take-over gets here. The newer ledger dealt with the intent, and may be past it.
        if (intent instanceof Entry.CompactionIntent) {
          run.record(new Entry.Finished(intent.kind()));
        }
      } else if (!intent.kind().equals(ownKind)) {
        LOG.info(
            "{} an interrupted {}.",
            run.report().isDryRun() ? "Would finish" : "Finishing",
            intent.kind());
        finish(context, intent);
      }
    }
  }

  /** Only a failed import blocks other work, since a load could take its periods for new ones. */
  private static void finish(RunContext context, Entry.MaintenanceIntent intent) {
    Run run = context.run();
    if (intent instanceof Entry.ImportIntent copying) {
      TableImport.finish(context, copying);
      return;
    }
    try {
      if (intent instanceof Entry.CompactionIntent rewriting) {
        context.table().compactor().finish(run, rewriting);
      } else if (intent instanceof Entry.ErasureIntent) {
        Erase.finish(context);
      } else {
        Expire.finish(context);
      }
    } catch (Failure e) {
      if (!e.code().affectsOneStep()) {
        throw e;
      }
      // What follows connects anew, and ends this session before it changes anything.
      context.table().close();
      run.report()
          .warn("The interrupted " + intent.kind() + " is still unfinished. " + e.getMessage());
    }
  }
}
