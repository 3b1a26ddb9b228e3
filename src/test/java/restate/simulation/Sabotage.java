package restate.simulation;

/** Takes one of the protocol's guards away, to show that the simulation notices. */
enum Sabotage {
  NONE,
  /** Hive says that it has ended an old session, and has not. */
  NO_FENCE,
  /** A process that lists landing again sees what it saw the first time. */
  STALE_LISTING,
  /** The table forgets its ledger's position. */
  NO_POSITION
}
