package restate.error;

/** The {@code error.code} of a failure, and the exit status that goes with it. */
public enum ErrorCode {
  BUG(1),
  USAGE(2),
  CONFIG(2),
  BAD_SQL(2),
  TABLE_MISMATCH(2),
  WRONG_LEDGER(2),
  LEDGER_TOO_NEW(2),
  INPUT_REFUSED(3),
  RECORDS_LOST(3),
  KAFKA_FAILED(4),
  YARN_UNREACHABLE(4),
  YARN_FAILED(4),
  HIVE_UNREACHABLE(4),
  HIVE_FAILED(4),
  CATALOG_UNREACHABLE(4),
  ICEBERG_FAILED(4),
  OUTCOME_UNKNOWN(4),
  STAGING_NOT_VISIBLE(4),
  COUNT_MISMATCH(4),
  BEHIND(4),
  UNFINISHED(4),
  DELTA_CONFLICT(4),
  EXPORT_FAILED(4),
  PRIMARY_UNREACHABLE(4),
  LOCAL_HIVE_FAILED(4),
  STORAGE_FAILED(4),
  LEDGER_DAMAGED(4),
  INTERRUPTED(4),
  OUT_OF_MEMORY(4),
  LOCKED(5),
  LOCK_LOST(5),
  DIFFERENCE_FOUND(6),
  FEED_STALE(6),
  NOT_COMPLETE(6),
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
