package restate.table.hive.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.LedgerPosition;
import restate.table.TableChange;

/**
 * A change that consists of statements. None is assumed to be atomic: one that is cut short may
 * have done any part of its work. The session is registered meanwhile, so that a later attempt can
 * end it.
 */
public class StatementChange implements TableChange {
  private final HiveTable table;
  private final List<String> statements;
  private final Map<String, Long> written = new HashMap<>();

  public StatementChange(HiveTable table, List<String> statements) {
    this.table = table;
    this.statements = statements;
  }

  @Override
  public final void publish(Optional<LedgerPosition> position, Steps steps) {
    SessionFence fence = new SessionFence(table);
    String id = table.access().platform().randomId();
    table.unlessDryRun(() -> fence.register(id));
    try {
      position.ifPresent(table::setPosition);
      for (int sent = 0; sent < statements.size(); sent++) {
        steps.next(sent, statements.size());
        table.access().lockCheck().run();
        table.unlessDryRun(() -> fence.noteStatement(id));
        written.put(statements.get(sent), table.send(statements.get(sent)));
      }
    } catch (Failure e) {
      if (e.code() == ErrorCode.HIVE_FAILED) {
        table.unlessDryRun(() -> fence.unregister(id));
      }
      throw e;
    }
    table.unlessDryRun(() -> fence.unregister(id));
  }

  /** Returns how many rows Hive says that these of the statements wrote. */
  public final long rowsWrittenBy(List<String> some) {
    return some.stream().mapToLong(statement -> written.getOrDefault(statement, 0L)).sum();
  }
}
