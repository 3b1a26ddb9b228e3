package restate.error;

/** The {@code error.code} of a failure, and the exit status that goes with it. */
public enum ErrorCode {
  /** restate has a bug, and prints a stack trace. */
  BUG(1),
  /** The command line is wrong. */
  USAGE(2),
  /** The configuration is wrong. */
  CONFIG(2),
  /** Hive cannot compile the statement of {@code query}. */
  BAD_SQL(2),
  /** The table does not fit the configuration or the command. */
  TABLE_MISMATCH(2),
  /** The state folder does not belong with the table or its source, or is an old copy. */
  WRONG_LEDGER(2),
  /** A later release has written to the ledger. */
  LEDGER_TOO_NEW(2),
  /** A period or a file was refused. The other periods were loaded. */
  INPUT_REFUSED(3),
  /** The Kafka topic dropped records before they were landed. */
  RECORDS_LOST(3),
  /** Kafka or the schema registry failed. */
  KAFKA_FAILED(4),
  /** YARN cannot be reached. */
  YARN_UNREACHABLE(4),
  /** A job on YARN failed. */
  YARN_FAILED(4),
  /** HiveServer2 cannot be reached. */
  HIVE_UNREACHABLE(4),
  /** A statement failed in Hive. */
  HIVE_FAILED(4),
  /** The Iceberg catalog cannot be reached. */
  CATALOG_UNREACHABLE(4),
  /** A read or a commit of the Iceberg table failed. */
  ICEBERG_FAILED(4),
  /** No answer came, so a change may or may not have landed. The next run settles it. */
  OUTCOME_UNKNOWN(4),
  /** Hive cannot read the staging folder. */
  STAGING_NOT_VISIBLE(4),
  /** The table does not have the rows that restate expects. */
  COUNT_MISMATCH(4),
  /** A rollup or a copy could not be brought up to date. */
  BEHIND(4),
  /** An interrupted change is still unfinished. */
  UNFINISHED(4),
  /** Another writer has committed to the Delta copy. */
  DELTA_CONFLICT(4),
  /** The serving database failed. */
  EXPORT_FAILED(4),
  /** A mirror cannot read its primary. */
  PRIMARY_UNREACHABLE(4),
  /** The local Hive did not start or stop. */
  LOCAL_HIVE_FAILED(4),
  /** A file or a folder cannot be read or written. */
  STORAGE_FAILED(4),
  /** A file of the ledger is missing or damaged. */
  LEDGER_DAMAGED(4),
  /** A signal stopped the command. */
  INTERRUPTED(4),
  /** Java ran out of memory. */
  OUT_OF_MEMORY(4),
  /** Another run holds the lock. */
  LOCKED(5),
  /** This run lost its lock, and stopped. */
  LOCK_LOST(5),
  /** {@code verify} found a difference, or a copy still has clear values of a masked field. */
  DIFFERENCE_FOUND(6),
  /** The newest period is older than {@code --max-age}. */
  FEED_STALE(6),
  /** {@code wait} or {@code compact} ran out of time, or {@code erase} left a value. */
  NOT_COMPLETE(6),
  /** {@code doctor} found a fault. */
  FAULT_FOUND(6);

  private final int exitStatus;

  ErrorCode(int exitStatus) {
    this.exitStatus = exitStatus;
  }

  public int exitStatus() {
    return exitStatus;
  }

  /** Returns true if the table failed a read or a change, which is over and cannot land later. */
  public boolean isTableFault() {
    return this == HIVE_FAILED || this == ICEBERG_FAILED;
  }

  public boolean isTableUnreachable() {
    return this == HIVE_UNREACHABLE || this == CATALOG_UNREACHABLE;
  }

  /** Returns whether the failure is limited to one step, so that other steps may still be tried. */
  public boolean affectsOneStep() {
    return isTableFault()
        || this == COUNT_MISMATCH
        || this == STORAGE_FAILED
        || this == YARN_FAILED
        || this == EXPORT_FAILED
        || this == PRIMARY_UNREACHABLE
        || this == OUT_OF_MEMORY
        || this == OUTCOME_UNKNOWN;
  }
}
