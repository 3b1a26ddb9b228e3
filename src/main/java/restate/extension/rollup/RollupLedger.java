package restate.extension.rollup;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;
import restate.model.Omittable;

/** The rollups' part of the ledger: the last recorded state of each. */
final class RollupLedger {
  static final LedgerExtension<States> PART =
      LedgerExtension.of("rollup", States.class).on(RollupEntry.class, States::after);

  private RollupLedger() {}

  record States(Map<String, RollupState> byName) {
    private static States after(Optional<States> old, RollupEntry entry) {
      Map<String, RollupState> byName = new TreeMap<>(old.map(States::byName).orElse(Map.of()));
      byName.put(entry.name(), entry.mark());
      return new States(byName);
    }
  }

  /**
   * Records how far a rollup has come. It supersedes the previous entry for the same rollup.
   *
   * @param purged whether rows of any day may have been erased from its tables
   */
  @JsonTypeName("rollup")
  record RollupEntry(RunStamp run, String name, RollupState mark, @Omittable boolean purged)
      implements Entry.OfExtension {

    @Override
    public String summary() {
      return "rollup " + name;
    }
  }

  static Optional<RollupState> stateOf(Ledger ledger, String name) {
    return Optional.ofNullable(statesOf(ledger).get(name));
  }

  /** Returns every rollup that has ever been built, by name. */
  static Map<String, RollupState> statesOf(Ledger ledger) {
    return ledger.state(PART).map(States::byName).orElse(Map.of());
  }
}
