package restate.config;

/** How a reprocess or a rollback takes a period's old rows out. */
public enum ReplaceMode {
  /** Drops all its partitions, then loads. */
  DROP,
  /** Overwrites, then drops only the partitions that are left without rows. */
  OVERWRITE
}
