package restate.extension.delta;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.archive.privacy.FormerValues;
import restate.command.status.Status;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.extension.Auditor;
import restate.extension.Claims;
import restate.extension.Discrepancy;
import restate.extension.Follower;
import restate.extension.Gate;
import restate.extension.Hold;
import restate.extension.Purgeable;
import restate.extension.Reporter;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.Column;
import restate.model.ErasedValues;
import restate.model.EventHour;
import restate.model.RowShape;
import restate.report.Checkup;
import restate.report.Diagnosis;
import restate.report.Remainder;
import restate.report.ReportSection;
import restate.storage.FolderRights;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.TablePlan;

/**
 * Keeps a Delta Lake copy of the table. No Delta library class is loaded while it is up to date.
 */
public final class DeltaExtension implements Auditor, Gate, Purgeable, Reporter {
  static final String FIELD = "delta";

  /**
   * The state of the copy according to the ledger.
   *
   * @param version null until the copy is built
   */
  private record DeltaStatus(String location, @Nullable Long version, boolean behind) {}

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(DeltaSettings.KEYS, DeltaSettings.class, DeltaSettings::read);
  }

  @Override
  public void check(TablePlan plan) {
    DeltaSettings delta = DeltaSettings.of(plan.settings()).orElse(null);
    if (delta == null) {
      return;
    }
    for (Column column : plan.shape().map(RowShape::columns).orElse(List.of())) {
      plan.check(() -> CopyColumns.check(List.of(column), plan.grain()), TablePlan.keyOf(column));
    }
    plan.check(
        () ->
            plan.settings()
                .location()
                .ifPresent(table -> DeltaOwnership.checkApart(delta.location(), table)),
        name(),
        "location");
  }

  @Override
  public void claim(TableSettings table, Claims claims) {
    DeltaSettings.of(table)
        .ifPresent(delta -> claims.other("the folder " + delta.location(), name(), "location"));
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(DeltaLedger.PART);
  }

  @Override
  public List<Object> commands() {
    return List.of(new DeltaCommand());
  }

  @Override
  public Optional<Follower> newFollower(TableContext context) {
    return Optional.of(new DeltaFollower());
  }

  @Override
  public List<ReportSection> emptyReport() {
    return List.of(ReportSection.absent(FIELD));
  }

  @Override
  public Optional<Status> status(TableContext context, Ledger ledger) {
    return Optional.of(
        DeltaSettings.of(context.settings())
            .map(settings -> status(DeltaState.of(ledger, settings), ledger))
            .orElse(Status.absent(FIELD)));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    return DeltaSettings.of(context.settings())
        .filter(any -> ledger.scans().hasVersionsAfter(0))
        .map(settings -> new DeltaAudit(context, ledger, table, settings).perform(deep))
        .orElse(List.of());
  }

  @Override
  public void purgeClear(RunContext context, FormerValues values) {
    context.follower(DeltaFollower.class).purge(context, values);
  }

  @Override
  public List<Discrepancy> findClear(
      TableContext context, Ledger ledger, EventTable table, FormerValues values) {
    return DeltaPurge.findClear(context.folders(), ledger, values);
  }

  @Override
  public List<Remainder> purgeErased(RunContext context, List<ErasedValues> erased) {
    return FormerCopy.cleanAll(context.run());
  }

  /** A copy that is behind holds the event hours of the periods that have changed since. */
  @Override
  public List<Hold> holds(TableSettings table, Ledger ledger) {
    Optional<DeltaState> behind =
        DeltaSettings.of(table)
            .map(settings -> DeltaState.of(ledger, settings))
            .filter(state -> !state.isUpToDate(ledger));
    if (behind.isEmpty()) {
      return List.of();
    }
    RangeSet<Instant> times = TreeRangeSet.create();
    if (behind.get().version() < 0) {
      times.add(Range.all());
    } else {
      ledger.summaries().stream()
          .filter(period -> period.run() > behind.get().run())
          .flatMap(period -> ledger.period(period.processTime()).versions().stream())
          .flatMap(committed -> committed.version().hours().keySet().stream())
          .map(EventHour::start)
          .forEach(
              start ->
                  times.add(Range.closedOpen(start, start.plusSeconds(ledger.grain().seconds()))));
    }
    String message =
        "The Delta copy is behind the table. If no run is at work on it: restate delta sync";
    return times.asRanges().stream()
        .map(range -> Hold.untilFollowed(name(), range, message))
        .toList();
  }

  @Override
  public void diagnose(TableContext context, Ledger ledger, EventTable table, Checkup checkup) {
    Optional<DeltaSettings> settings = DeltaSettings.of(context.settings());
    if (settings.isEmpty()) {
      return;
    }
    Location root = context.open(settings.get().location());
    FolderRights.makeOwnFolder(root);
    root.draft(out -> {}).delete();
    checkup.add(name(), Diagnosis.Result.OK, "restate can write files in " + root + ".");
  }

  private static Status status(DeltaState state, Ledger ledger) {
    boolean behind = !state.isUpToDate(ledger);
    Long version = state.version() < 0 ? null : state.version();
    String line =
        "The Delta copy is "
            + (behind ? "behind the table" : "up to date")
            + (version == null ? "." : ", at version " + version + ".");
    return new Status(
        new ReportSection(FIELD, new DeltaStatus(state.location(), version, behind), List.of(line)),
        behind ? List.of("restate delta sync") : List.of());
  }
}
