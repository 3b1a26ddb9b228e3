package restate.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import restate.error.ErrorCode;
import restate.ledger.LedgerPosition;

/**
 * Everything that the kernel asks of Hive. One implementation sends statements, and {@link
 * DryRunOperations} lists them.
 *
 * <p>No statement is assumed to be atomic: one that is cut short may have done any part of its
 * work. So every statement that changes rows must be idempotent.
 */
public interface TableOperations {
  /**
   * What a later run needs to know about the connection through which statements are sent.
   *
   * @param instance the server instance that the connection reached
   * @param ordersStatements whether Hive makes its statements wait for those of another session
   * @param timeout the longest that one of its statements may run
   */
  record Session(String instance, boolean ordersStatements, Duration timeout) {}

  /**
   * Sends a statement once, and returns how many rows Hive says it wrote.
   *
   * <p>A failure with {@link ErrorCode#HIVE_FAILED} means that the statement is over. After any
   * other failure, it may have failed, have succeeded, or still be running.
   */
  @CanIgnoreReturnValue
  long execute(String statement);

  /** Runs a step that changes files, or that needs the statements before it to have been sent. */
  void perform(Runnable step);

  /** Notes a statement that is sent by other means, and that a dry run should list. */
  void announce(String statement);

  /** Returns the statement that stores this ledger position in the table's properties. */
  String positionStatement(LedgerPosition position);

  /** Fails if the table belongs to another ledger, or has changes that this ledger lacks. */
  void checkLedger();

  /** Connects if need be, and describes the session. */
  Session session();

  /** Returns the secret with which a later run can end this session. */
  byte[] sessionHandle();

  /** Ends another run's session. Returns whether it is known to be gone from this instance. */
  boolean endSession(byte[] handle);

  /** Closes the session and forgets what was learned through it. The next call connects again. */
  void disconnect();
}
