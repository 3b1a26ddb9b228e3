package restate.table;

/** What to do about a table that does not name this ledger. */
public enum ClaimPolicy {
  /** Only read the table, as it is. */
  NONE,
  /** Claim the table only if neither it nor the ledger has been claimed before. */
  USUAL,
  /** Also claim the table if its ledger was in this state folder and is gone. */
  REBUILD,
  TAKE_OVER
}
