package restate.config;

/** How a reprocess or a rollback removes a period's old rows. */
public enum ReplaceMode {
  /** Drops all of the period's partitions, then loads the new rows. */
  DROP,
  /** Overwrites, then drops only the partitions that are left without rows. */
  OVERWRITE
}
