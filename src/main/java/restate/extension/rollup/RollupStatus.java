package restate.extension.rollup;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.config.TableSettings;
import restate.ledger.Ledger;

/**
 * Where a configured rollup stands, by the ledger alone.
 *
 * @param run the last whose changes it holds; null before it is built
 * @param next the command that brings it level
 */
record RollupStatus(
    String name, State state, boolean behind, @Nullable Long run, @Nullable String next) {
  /** Whether it agrees with the table. */
  enum State {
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
            || !ledger.hasVersionsAfter(0);
    return new RollupStatus(
        rollup.name(),
        level ? State.LEVEL : State.BEHIND,
        !level,
        run,
        level ? null : "restate load");
  }

  /** What is wrong with one that is behind. */
  String fault() {
    return "Rollup "
        + name
        + (state == State.CHANGED ? " was built from another definition" : " is behind the table");
  }
}
