package restate.extension.rollup;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.config.TableSettings;
import restate.ledger.Ledger;

/**
 * The status of a configured rollup, according to the ledger alone.
 *
 * @param run the last run whose changes the rollup includes, or null before it is built
 * @param next the command that brings it up to date
 */
record RollupStatus(
    String name, State state, boolean behind, @Nullable Long run, @Nullable String next) {
  /** Whether the rollup agrees with the table. */
  enum State {
    /** It is up to date. */
    LEVEL,
    BEHIND,
    /** Its tables were built from another definition. */
    CHANGED
  }

  static List<RollupStatus> of(TableSettings settings, Ledger ledger) {
    return RollupSettings.of(settings).stream()
        .map(rollup -> of(rollup, settings, ledger))
        .toList();
  }

  static RollupStatus of(RollupSettings rollup, TableSettings settings, Ledger ledger) {
    Optional<RollupState> mark = RollupLedger.stateOf(ledger, rollup.name());
    Long run = mark.map(RollupState::level).map(RollupState.Progress::run).orElse(null);
    if (mark.filter(found -> !found.definition().equals(rollup.definition(settings.eventTime())))
        .isPresent()) {
      return new RollupStatus(rollup.name(), State.CHANGED, true, run, rollup.rebuildCommand());
    }
    boolean level =
        mark.filter(found -> found.isUpToDate(ledger, settings.watermarkDelay())).isPresent()
            || !ledger.scans().hasVersionsAfter(0);
    return level
        ? new RollupStatus(rollup.name(), State.LEVEL, false, run, null)
        : new RollupStatus(rollup.name(), State.BEHIND, true, run, "restate load");
  }

  /** Returns what is wrong with a rollup that is behind. */
  String fault() {
    return "Rollup "
        + name
        + (state == State.CHANGED ? " was built from another definition" : " is behind the table");
  }

  String line() {
    return behind ? fault() + "." : "Rollup " + name + " is up to date.";
  }
}
