package restate.extension.delta;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.archive.privacy.FormerValues;
import restate.command.status.Status;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.ErasedValues;
import restate.model.EventHour;
import restate.report.Remainder;
import restate.report.ReportSection;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.hive.HiveEventTable;

/**
 * Keeps a Delta Lake copy of the table. No Delta library class is loaded while it is up to date.
 */
public final class DeltaExtension implements Extension {
  static final String FIELD = "delta";

  /** The state of the copy according to the ledger. The version is null until the copy is built. */
  private record DeltaStatus(String location, @Nullable Long version, boolean behind) {}

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>("delta", DeltaSettings.class, DeltaSettings::read);
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(DeltaLedger.INSTANCE);
  }

  @Override
  public List<Object> commands() {
    return List.of(new DeltaCommand());
  }

  @Override
  public Optional<Follower> follower(TableContext workspace, Extensions all) {
    return Optional.of(new DeltaFollower());
  }

  @Override
  public List<ReportSection> emptyReport() {
    return List.of(ReportSection.absent(FIELD));
  }

  @Override
  public Optional<Status> status(TableContext workspace, Ledger ledger, Extensions all) {
    return Optional.of(
        workspace
            .settings()
            .section(DeltaSettings.class)
            .map(settings -> status(DeltaState.of(ledger, settings), ledger))
            .orElse(new Status(ReportSection.absent(FIELD), List.of())));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all, boolean deep) {
    List<Discrepancy> found = new ArrayList<>();
    workspace
        .settings()
        .section(DeltaSettings.class)
        .filter(any -> ledger.scans().hasVersionsAfter(0))
        .ifPresent(
            settings ->
                found.addAll(new DeltaAudit(workspace, ledger, table, settings).perform(deep)));
    ledger
        .state(DeltaLedger.INSTANCE)
        .flatMap(any -> FormerValues.of(ledger, workspace.settings()))
        .ifPresent(values -> found.addAll(new DeltaClearValues(workspace, ledger, values).find()));
    return found;
  }

  @Override
  public List<Remainder> afterErasure(RunContext context, List<ErasedValues> erased) {
    return FormerCopy.cleanAll(context);
  }

  /** A copy that is behind holds the event hours of the periods that have changed since. */
  @Override
  public List<Hold> holds(TableContext workspace, Ledger ledger) {
    Optional<DeltaState> behind =
        workspace
            .settings()
            .section(DeltaSettings.class)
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
        .map(range -> new Hold(name(), range, Optional.empty(), message, true))
        .toList();
  }

  @Override
  public Optional<Finding> diagnose(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all) {
    return workspace
        .settings()
        .section(DeltaSettings.class)
        .map(
            settings -> {
              Location root = workspace.folders().storage().open(settings.location());
              try (ParquetExport export =
                  new ParquetExport(
                      table,
                      ledger,
                      HiveEventTable.hive(table).sql(),
                      root,
                      "_restate_staging_probe")) {
                export.tryOneRow();
              }
              return new Finding(
                  "Hive writes files in " + root + ", and restate can move them.", false);
            });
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
