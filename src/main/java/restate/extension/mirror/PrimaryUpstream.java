package restate.extension.mirror;

import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.extension.Upstream;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.PeriodRange;
import restate.model.ReadSpec;

/** The primary, as the source of a mirror's files and of the settings that must equal its own. */
record PrimaryUpstream(TableContext workspace, Address address) implements Upstream {

  /**
   * Returns the primary, if the configuration makes the table a mirror. After a promotion it is
   * enough to add {@code landing}.
   */
  static Optional<PrimaryUpstream> of(TableContext workspace) {
    return workspace
        .settings()
        .section(MirrorSettings.class)
        .filter(
            any ->
                workspace.settings().landing().isEmpty()
                    || ownState(workspace).filter(MirrorState::isPromoted).isEmpty())
        .map(mirror -> new PrimaryUpstream(workspace, mirror.of()));
  }

  @Override
  public TableSettings settings() {
    TableSettings own = workspace.settings();
    return ownState(workspace).map(state -> following(List.of(), state.seen())).orElse(own);
  }

  @Override
  public TableSettings refreshedSettings() {
    try {
      Primary primary = Primary.read(workspace, address);
      return following(
          primary.latestReadSpec().map(ReadSpec::columns).orElse(List.of()),
          primary.seen(workspace.settings(), workspace.clock().instant()));
    } catch (Failure e) {
      // The command meets the same failure under its lock, and reports it there.
      LoggerFactory.getLogger(PrimaryUpstream.class).debug("The primary's settings are unknown", e);
      return settings();
    }
  }

  @Override
  public String check(Ledger ledger) {
    MirrorPlan plan = MirrorPlan.read(workspace, address, ledger);
    MirrorFit.check(workspace.settings(), plan.primary());
    return "The primary at "
        + address
        + " has "
        + Wording.count(plan.primary().ledger().summaries().size(), "period")
        + ".";
  }

  @Override
  public void load(RunContext context, Optional<PeriodRange> range) {
    MirrorLoad.catchUp(context, address, range);
  }

  private TableSettings following(List<Column> columns, MirrorState.Seen seen) {
    return workspace.settings().following(columns, seen.eventTime(), seen.grain(), seen.period());
  }

  /** The ledger is not checked against the settings here, because those are yet to be completed. */
  private static Optional<MirrorState> ownState(TableContext workspace) {
    return MirrorState.of(
        Ledger.open(workspace.folders().state(), workspace.extensions().ledgers()));
  }
}
