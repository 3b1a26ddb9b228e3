package restate.extension.rollup;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.RunStamp;
import restate.model.Omittable;

/** The rollups' part of the ledger: the last recorded state of each. */
enum RollupLedger implements LedgerExtension<RollupLedger.States> {
  INSTANCE;

  record States(Map<String, RollupState> byName) {}

  /**
   * Records how far a rollup has come. It supersedes the previous entry for the same rollup.
   *
   * @param purged whether rows of any day may have been erased from its tables
   */
  @JsonTypeName("rollup")
  record RollupEntry(RunStamp run, String name, RollupState mark, @Omittable boolean purged)
      implements Entry.OfExtension {
    RollupEntry(RunStamp run, String name, RollupState mark) {
      this(run, name, mark, false);
    }

    @Override
    public String summary() {
      return "rollup " + name;
    }

    @Override
    public boolean followsTable() {
      return true;
    }
  }

  static Optional<RollupState> stateOf(Ledger ledger, String name) {
    return Optional.ofNullable(statesOf(ledger).get(name));
  }

  /** Returns every rollup that has ever been built, by name. */
  static Map<String, RollupState> statesOf(Ledger ledger) {
    return ledger.state(INSTANCE).map(States::byName).orElse(Map.of());
  }

  @Override
  public String id() {
    return "rollup";
  }

  @Override
  public Class<States> stateType() {
    return States.class;
  }

  @Override
  public List<Class<? extends Entry.OfExtension>> entryTypes() {
    return List.of(RollupEntry.class);
  }

  @Override
  public States apply(Optional<States> state, Entry.OfExtension entry) {
    RollupEntry rollup = (RollupEntry) entry;
    Map<String, RollupState> byName = new TreeMap<>(state.map(States::byName).orElse(Map.of()));
    byName.put(rollup.name(), rollup.mark());
    return new States(byName);
  }
}
