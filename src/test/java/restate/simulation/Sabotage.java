package restate.simulation;

/** Takes one of the protocol's guards away, to show that the simulation notices. */
enum Sabotage {
  NONE,
  /** Hive says that it has ended an old session, and has not. */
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
  UNFENCED_REMOVAL
}
