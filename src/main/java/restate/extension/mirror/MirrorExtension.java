package restate.extension.mirror;

import com.google.common.collect.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.command.load.Load;
import restate.command.status.Status;
import restate.config.Address;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.Discrepancy;
import restate.extension.Gate;
import restate.extension.Hold;
import restate.extension.Reporter;
import restate.extension.RunSpec;
import restate.extension.Source;
import restate.extension.TableContext;
import restate.extension.Upstream;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.ledger.RefusedRows;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.table.EventTable;

/** Makes a table follow another one, on its own Hive and state folder. */
public final class MirrorExtension implements Source, Auditor, Gate, Reporter {

  @Override
  public String name() {
    return "mirror";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(MirrorSettings.KEYS, MirrorSettings.class, MirrorSettings::read);
  }

  @Override
  public boolean replacesLanding(TableSettings table) {
    return table.section(MirrorSettings.class).isPresent();
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(MirrorLedger.PART);
  }

  @Override
  public List<Object> commands() {
    return List.of(new MirrorCommand());
  }

  @Override
  public Optional<Upstream> upstream(TableContext context) {
    return PrimaryUpstream.of(context).map(Upstream.class::cast);
  }

  /** The ledger decides, so that editing the configuration alone cannot make a second primary. */
  @Override
  public void checkCommand(TableSettings table, Ledger ledger, RunSpec command) {
    Optional<String> primary = MirrorSettings.primaryOf(table, ledger).map(Address::toString);
    if (primary.isPresent() && command.choosesFiles()) {
      throw new Failure(
          ErrorCode.USAGE,
          "This table is a mirror of "
              + Wording.printable(primary.get())
              + ". Run "
              + command.name()
              + " on the primary, and the mirror's next load follows."
              + "\nTo mend a period of the mirror alone: restate mirror repair --process-time P\nTo make this table a primary: restate mirror promote");
    }
    Long promoted = MirrorState.of(ledger).map(MirrorState::promoted).orElse(null);
    if (promoted != null
        && command.choosesFiles()
        && command.effect() == RunSpec.Effect.LOADS_ROWS
        && !ledger.scans().hasVersionsAfter(promoted)) {
      MirrorFit.checkFirstLoad(table, ledger);
      if (command.name().equals(Load.SPEC.name()) && !command.forced()) {
        MirrorFit.checkReadsAlike(table, ledger);
      }
    }
  }

  @Override
  public Optional<Status> status(TableContext context, Ledger ledger) {
    Optional<Status> status = primary(context, ledger).map(one -> MirrorStatus.of(one, ledger));
    return Optional.of(status.orElse(Status.absent(MirrorStatus.FIELD)));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    return primary(context, ledger).map(one -> MirrorAudit.perform(one, ledger)).orElse(List.of());
  }

  /** This does not read the primary, so readers of the mirror go on while the primary is down. */
  @Override
  public List<Hold> holds(TableSettings table, Ledger ledger) {
    Optional<MirrorState> state = MirrorState.following(ledger);
    List<Hold> holds = new ArrayList<>();
    for (PeriodId period : state.map(found -> found.lacking(ledger)).orElse(List.of())) {
      String message =
          "The mirror lacks the primary's version of " + period + ". See: restate status";
      holds.add(Hold.near(name(), period, table, message));
    }
    for (PeriodId period : state.map(found -> found.seen().held()).orElse(List.of())) {
      String message =
          "On the primary, "
              + period
              + " was refused or unfinished, or had a pending file. Mend it there, and then: restate load";
      holds.add(Hold.near(name(), period, table, message));
    }
    state.ifPresent(found -> holds.addAll(refusedHours(found.seen())));
    return holds;
  }

  private List<Hold> refusedHours(MirrorState.Seen seen) {
    Grain grain = seen.grain();
    return RefusedRows.indexes(seen.refusedHours(), grain).asRanges().stream()
        .map(
            hours ->
                Hold.of(
                    name(),
                    Range.closedOpen(
                        grain.hourAt(hours.lowerEndpoint()).start(),
                        grain.hourAt(hours.upperEndpoint()).start()),
                    "On the primary, a refused file has rows for these hours. Mend it there, and then: restate load"))
        .toList();
  }

  private static Optional<PrimaryUpstream> primary(TableContext context, Ledger ledger) {
    return MirrorSettings.primaryOf(context.settings(), ledger)
        .map(address -> PrimaryUpstream.at(context, address));
  }
}
