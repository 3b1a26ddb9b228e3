package restate.extension;

import restate.table.ClaimPolicy;

/**
 * What a writing command needs from the run that wraps its work.
 *
 * @param name the command's name, as the ledger and the lock record it
 * @param claim what to do about a table that does not name this ledger
 * @param ownMaintenance the kind of interrupted maintenance that the command finishes itself
 * @param choosesFiles whether the command itself decides which files the table gets
 * @param forced whether {@code --force} was given, which takes off a mask that the settings lack
 * @param watching whether the run is one of {@code load --watch}
 */
public record RunSpec(
    String name,
    Effect effect,
    ClaimPolicy claim,
    String ownMaintenance,
    boolean choosesFiles,
    boolean forced,
    boolean watching) {
  /** What a command changes. */
  public enum Effect {
    /** The command loads rows, so each follower must first confirm that it can process them. */
    LOADS_ROWS,
    CHANGES_TABLE,
    /** The command never opens the table, and does not finish changes that other runs began. */
    LEDGER_ONLY
  }

  public static RunSpec loading(String name) {
    return new RunSpec(name, Effect.LOADS_ROWS, ClaimPolicy.USUAL, "", true, false, false);
  }

  public static RunSpec changingTable(String name) {
    return new RunSpec(name, Effect.CHANGES_TABLE, ClaimPolicy.USUAL, "", false, false, false);
  }

  public static RunSpec ledgerOnly(String name) {
    return new RunSpec(name, Effect.LEDGER_ONLY, ClaimPolicy.NONE, "", false, false, false);
  }

  public RunSpec claiming(ClaimPolicy policy) {
    return new RunSpec(name, effect, policy, ownMaintenance, choosesFiles, forced, watching);
  }

  public RunSpec finishingItself(String maintenance) {
    return new RunSpec(name, effect, claim, maintenance, choosesFiles, forced, watching);
  }

  public RunSpec choosingFiles(boolean chooses) {
    return new RunSpec(name, effect, claim, ownMaintenance, chooses, forced, watching);
  }

  public RunSpec forcing(boolean force) {
    return new RunSpec(name, effect, claim, ownMaintenance, choosesFiles, force, watching);
  }

  public RunSpec watching(boolean watches) {
    return new RunSpec(name, effect, claim, ownMaintenance, choosesFiles, forced, watches);
  }

  public boolean usesTable() {
    return effect != Effect.LEDGER_ONLY;
  }
}
