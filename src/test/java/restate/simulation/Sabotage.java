package restate.simulation;

/** Takes one of the protocol's guards away, to show that the simulation notices. */
enum Sabotage {
  NONE,
  /**
   * The server says that it has ended an old session, or added the fence's snapshot, and has not.
   */
  NO_FENCE,
  /** A process that lists landing again sees what it saw the first time. */
  STALE_LISTING,
  /** The table keeps the first position of its ledger, and forgets the later ones. */
  NO_POSITION,
  /** The fence leaves the folder from which an earlier attempt moves its files in. */
  SOURCE_STAYS,
  /** An attempt's note of its swaps is never stored. */
  NO_NOTE,
  /** The fence takes each new file to have landed. */
  ALL_SEEM_LANDED,
  /** One of Hive's files can be taken out of the table after the attempt's work folder is gone. */
  UNFENCED_REMOVAL,
  /** A commit to Iceberg does not check the lock. */
  NO_LOCK_CHECK,
  /** A commit whose outcome is unknown is made again, without a look at the table. */
  NO_LOOK,
  /** The manifest list of a commit whose outcome is unknown is deleted. */
  DELETE_WHEN_UNKNOWN,
  /** A change of properties is sent to a REST catalog without its snapshot. */
  BARE_PROPERTIES
}
