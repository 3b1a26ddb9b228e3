package restate.table;

import java.util.Map;
import restate.commit.TableOperations;
import restate.hive.HiveSession;
import restate.hive.TableDescription;
import restate.ledger.LedgerPosition;

/** Implements the commit kernel's operations on the real table. */
public record HiveOperations(HiveTable table) implements TableOperations {
  /** Checks the table's owner and position before any statement is sent. */
  @Override
  public long execute(String statement) {
    table.checkLedger();
    return table.session().execute(statement);
  }

  @Override
  public void perform(Runnable step) {
    step.run();
  }

  @Override
  public void announce(String statement) {}

  @Override
  public String positionStatement(LedgerPosition position) {
    return table.sql().setProperties(Map.of(TableDescription.POSITION, position.toString()));
  }

  @Override
  public void checkLedger() {
    table.checkLedger();
  }

  @Override
  public Session session() {
    HiveSession session = table.session();
    return new Session(
        session.instance(), table.layout().ordersStatements(session), session.timeout());
  }

  @Override
  public byte[] sessionHandle() {
    return table.session().handle();
  }

  @Override
  public boolean endSession(byte[] handle) {
    return table.session().endSession(handle);
  }

  @Override
  public void disconnect() {
    table.close();
  }
}
