package restate.extension;

import java.util.List;
import java.util.Optional;
import restate.commit.Run;
import restate.config.TableSettings;
import restate.ledger.Ledger;

/** An extension that brings files to the table, through landing or in place of it. */
public interface Source extends Extension {
  /** Returns where the table's files come from, if this extension takes the place of landing. */
  default Optional<Upstream> upstream(TableContext context) {
    return Optional.empty();
  }

  /** Returns true if the settings alone show that there is an {@link #upstream}. */
  default boolean replacesLanding(TableSettings table) {
    return false;
  }

  /** Fails if the command must not run on this table. It is called whenever the lock is taken. */
  default void checkCommand(TableSettings table, Ledger ledger, RunSpec command) {}

  /** Fails if it is unsafe for a ledger that is older than its table to adopt these files. */
  default void checkTakeOver(Ledger ledger, List<String> landingFiles) {}

  /**
   * Records in a mirror's ledger what this extension would need in order to replace the primary.
   */
  default void inherit(Ledger primary, Run run) {}
}
