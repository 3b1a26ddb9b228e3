package restate.command;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.app.Offline;
import restate.command.adopt.Adopt;
import restate.command.adopt.SourceTable;
import restate.command.adopt.TableImport;
import restate.command.check.Check;
import restate.command.check.CheckResult;
import restate.command.check.RejectListing;
import restate.command.compact.AcidCompaction;
import restate.command.compact.Compact;
import restate.command.compact.CompactionResult;
import restate.command.doctor.Diagnosis;
import restate.command.doctor.Doctor;
import restate.command.expire.Expire;
import restate.command.load.Load;
import restate.command.load.Reprocess;
import restate.command.load.Rollback;
import restate.command.load.Skip;
import restate.command.status.History;
import restate.command.status.Status;
import restate.command.status.StatusCollector;
import restate.command.verify.Verify;
import restate.command.verify.VerifyResult;
import restate.commit.Run;
import restate.config.Address;
import restate.config.TableSettings;
import restate.extension.Follower;
import restate.extension.completeness.Backtest;
import restate.extension.completeness.Completeness;
import restate.extension.completeness.CompletenessPage;
import restate.extension.completeness.Markers;
import restate.extension.completeness.Wait;
import restate.extension.completeness.WaitResult;
import restate.extension.delta.DeltaCopy;
import restate.extension.kafka.KafkaAuditor;
import restate.extension.kafka.Land;
import restate.extension.metrics.Metrics;
import restate.extension.rollup.Rollups;
import restate.ledger.Entry;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.report.RunReport;
import restate.table.HiveTable;
import restate.table.Workspace;

/** One configured table. */
public final class CommandRunner {
  private final Workspace workspace;

  /** The flags that every writing command takes. */
  public record Mode(boolean dryRun, Duration lockWait) {}

  public CommandRunner(Workspace workspace) {
    this.workspace = workspace;
  }

  public TableSettings settings() {
    return workspace.settings();
  }

  public RunReport load(Mode mode, Optional<PeriodRange> range) {
    settings().requireLanding();
    return write("load", mode, run -> Load.landing(run, range));
  }

  public RunReport load(Mode mode, ProcessTime period, List<Address> files) {
    return write("load", mode, run -> Load.files(run, period, files));
  }

  public RunReport reprocess(Mode mode, Reprocess.Request request) {
    return write("reprocess", mode, run -> Reprocess.perform(run, request));
  }

  public RunReport rollback(Mode mode, ProcessTime period, Optional<Integer> toVersion) {
    return write("rollback", mode, run -> Rollback.perform(run, period, toVersion));
  }

  /** The file is looked for at its address, and then under its name as messages give it. */
  public RunReport skip(Mode mode, Address address, String name, String reason) {
    List<Address> candidates = List.of(address, settings().requireLanding().child(name));
    return write(
        "skip",
        mode,
        HiveTable.ClaimPolicy.USUAL,
        "",
        run -> Skip.perform(run, candidates, reason));
  }

  public RunReport adopt(Mode mode, boolean takeOver) {
    HiveTable.ClaimPolicy claim =
        takeOver ? HiveTable.ClaimPolicy.TAKE_OVER : HiveTable.ClaimPolicy.REBUILD;
    return write(
        "adopt",
        mode,
        claim,
        takeOver ? Entry.ImportIntent.KIND : "",
        adopting(run -> Adopt.perform(run, takeOver)));
  }

  public RunReport copy(Mode mode, TableName old) {
    return new CommandRunner(SourceTable.lend(workspace, old))
        .write(
            "adopt",
            mode,
            HiveTable.ClaimPolicy.USUAL,
            Entry.ImportIntent.KIND,
            adopting(run -> TableImport.perform(run, old)));
  }

  /** With a time, waits that long for what Hive has been asked to do. */
  public RunReport compact(Mode mode, boolean all, Optional<Duration> wait) {
    RunReport report =
        write(
            "compact",
            mode,
            HiveTable.ClaimPolicy.USUAL,
            Entry.CompactionIntent.KIND,
            run -> Compact.perform(run, all));
    if (wait.isPresent()
        && !mode.dryRun()
        && report.summary().detail() instanceof CompactionResult requested
        && requested.filesAfter() == null) {
      AcidCompaction.await(workspace, report, requested, wait.get());
    }
    return report;
  }

  public RunReport expire(Mode mode) {
    Rollups rollups = new Rollups(workspace);
    return write(
        "expire",
        mode,
        HiveTable.ClaimPolicy.USUAL,
        Entry.ExpiryIntent.KIND,
        followers(rollups, DeltaCopy.Task.EXPIRE),
        run -> {
          if (settings().retention().table().isPresent()) {
            rollups.requireUpToDate(run);
          }
          Expire.perform(run);
        });
  }

  /** It changes no table, so it finishes nothing that other runs began, and needs no Hive. */
  public RunReport land(Mode mode, Optional<String> start) {
    return Run.perform(
        workspace,
        new Run.Terms(
            "land",
            mode.dryRun(),
            mode.lockWait(),
            HiveTable.ClaimPolicy.NONE,
            run -> {},
            markers()),
        run -> Land.perform(run, start));
  }

  public RunReport rebuildRollup(Mode mode, String name, boolean anew) {
    Rollups rollups = new Rollups(workspace);
    return write(
        "rollup rebuild",
        mode,
        HiveTable.ClaimPolicy.USUAL,
        "",
        followers(rollups, DeltaCopy.Task.FOLLOW),
        run -> rollups.rebuild(run, name, anew));
  }

  public RunReport syncDelta(Mode mode, boolean takeOver) {
    DeltaCopy.require(settings());
    return write(
        "delta sync",
        mode,
        HiveTable.ClaimPolicy.USUAL,
        "",
        followers(
            new Rollups(workspace), takeOver ? DeltaCopy.Task.TAKE_OVER : DeltaCopy.Task.REPAIR),
        run -> run.finishInterrupted(period -> true));
  }

  public VerifyResult verify(Optional<PeriodRange> range, boolean deep, Duration lockWait) {
    return Verify.perform(
        workspace,
        range,
        deep,
        lockWait,
        new TreeMap<>(
            Map.of(
                VerifyResult.Check.ROLLUP,
                new Rollups(workspace),
                VerifyResult.Check.KAFKA,
                new KafkaAuditor(workspace),
                VerifyResult.Check.DELTA,
                new DeltaCopy(workspace, DeltaCopy.Task.FOLLOW))));
  }

  public Status status() {
    return StatusCollector.of(workspace);
  }

  public History history(Optional<PeriodRange> range) {
    return History.of(workspace.ledger(), range);
  }

  /** With a file, also draws the answer there. */
  public Completeness completeness(Optional<ProcessTime> asOf, Optional<Address> html) {
    return html.map(file -> CompletenessPage.write(workspace, asOf, file))
        .orElseGet(() -> Completeness.of(workspace, asOf));
  }

  public Backtest backtest(Optional<ProcessTime> asOf, Optional<PeriodRange> cutOffs) {
    return Backtest.of(workspace, asOf, cutOffs);
  }

  public WaitResult await(Wait.Request request) {
    return Wait.perform(workspace, request);
  }

  public CheckResult check(
      List<Address> files, Optional<Consumer<Map<String, @Nullable Object>>> rows) {
    return Check.files(workspace, files, rows);
  }

  public void rejects(Optional<PeriodRange> range, Consumer<RejectListing.Item> visitor) {
    RejectListing.list(workspace, range, visitor);
  }

  public Diagnosis doctor() {
    return Doctor.examine(workspace);
  }

  /** See {@link Offline}. */
  public void rehearse() {
    Offline.rehearse(workspace);
  }

  /** An adopted table may bring a floor with it, below which nothing must be left. */
  private static Consumer<Run> adopting(Consumer<Run> work) {
    return run -> {
      RetentionCutoffs before = run.ledger().cutoffs();
      work.accept(run);
      if (!run.ledger().cutoffs().equals(before)) {
        Expire.finish(run);
      }
    };
  }

  /** For the commands that load rows, which the rollups must be able to follow. */
  private RunReport write(String command, Mode mode, Consumer<Run> work) {
    Rollups rollups = new Rollups(workspace);
    return perform(
        command,
        mode,
        HiveTable.ClaimPolicy.USUAL,
        run -> {
          MaintenanceRecovery.finish(run, "");
          rollups.check(run);
        },
        followers(rollups, DeltaCopy.Task.FOLLOW),
        work);
  }

  private RunReport write(
      String command, Mode mode, HiveTable.ClaimPolicy claim, String ownChore, Consumer<Run> work) {
    return write(
        command,
        mode,
        claim,
        ownChore,
        followers(new Rollups(workspace), DeltaCopy.Task.FOLLOW),
        work);
  }

  /** In order. The markers are last, since they wait for the rollups. */
  private List<Follower> followers(Rollups rollups, DeltaCopy.Task delta) {
    List<Follower> followers = new ArrayList<>(List.of(rollups, new DeltaCopy(workspace, delta)));
    followers.addAll(markers());
    return followers;
  }

  private List<Follower> markers() {
    return settings()
        .completeness()
        .markers()
        .<Follower>map(folder -> new Markers(workspace, folder))
        .stream()
        .toList();
  }

  /** The work itself deals with an interrupted chore of its own kind. */
  private RunReport write(
      String command,
      Mode mode,
      HiveTable.ClaimPolicy claim,
      String ownChore,
      List<Follower> followers,
      Consumer<Run> work) {
    return perform(
        command, mode, claim, run -> MaintenanceRecovery.finish(run, ownChore), followers, work);
  }

  private RunReport perform(
      String command,
      Mode mode,
      HiveTable.ClaimPolicy claim,
      Consumer<Run> opening,
      List<Follower> followers,
      Consumer<Run> work) {
    Instant started = workspace.clock().instant();

    RunReport report =
        Run.perform(
            workspace,
            new Run.Terms(command, mode.dryRun(), mode.lockWait(), claim, opening, followers),
            work);
    if (!mode.dryRun()) {
      Metrics.publish(workspace, report, started);
    }
    return report;
  }
}
