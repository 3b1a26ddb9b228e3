package restate.commit;

import java.util.function.Consumer;
import restate.ledger.LedgerPosition;

/** Lists the statements that a run would send, and changes nothing. Reads go to the real table. */
public record DryRunOperations(TableOperations table, Consumer<String> listing)
    implements TableOperations {
  @Override
  public long execute(String statement) {
    listing.accept(statement);
    return 0;
  }

  @Override
  public void perform(Runnable step) {}

  @Override
  public void announce(String statement) {
    listing.accept(statement);
  }

  @Override
  public String positionStatement(LedgerPosition position) {
    return table.positionStatement(position);
  }

  @Override
  public void checkLedger() {
    table.checkLedger();
  }

  @Override
  public Session session() {
    return table.session();
  }

  @Override
  public byte[] sessionHandle() {
    return table.sessionHandle();
  }

  @Override
  public boolean endSession(byte[] handle) {
    return false;
  }

  @Override
  public void disconnect() {
    table.disconnect();
  }
}
