package restate.pipeline;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.adopt.Adopt;
import restate.adopt.Copy;
import restate.adopt.OldTable;
import restate.check.Check;
import restate.check.Findings;
import restate.check.RejectListing;
import restate.compact.Compact;
import restate.compact.Compacted;
import restate.compact.Requests;
import restate.completeness.Backtest;
import restate.completeness.Completeness;
import restate.completeness.Markers;
import restate.completeness.Page;
import restate.completeness.Passage;
import restate.completeness.Wait;
import restate.config.Address;
import restate.config.TableSettings;
import restate.delta.DeltaCopy;
import restate.doctor.Diagnosis;
import restate.doctor.Doctor;
import restate.expire.Expire;
import restate.kafka.Accounts;
import restate.kafka.Land;
import restate.ledger.Entry;
import restate.ledger.Floors;
import restate.load.Load;
import restate.load.Reprocess;
import restate.load.Rollback;
import restate.load.Skip;
import restate.metrics.Metrics;
import restate.rollup.Rollups;
import restate.run.Follower;
import restate.run.Offline;
import restate.run.Run;
import restate.run.RunReport;
import restate.run.Target;
import restate.run.Workspace;
import restate.schema.TableName;
import restate.status.History;
import restate.status.Status;
import restate.status.Survey;
import restate.time.PeriodRange;
import restate.time.ProcessTime;
import restate.verify.Verdict;
import restate.verify.Verify;

/** One configured table. */
public final class Pipeline {
  private final Workspace workspace;

  /** The flags that every writing command takes. */
  public record Mode(boolean dryRun, Duration lockWait) {}

  Pipeline(Workspace workspace) {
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
        "skip", mode, Target.Claim.USUAL, "", run -> Skip.perform(run, candidates, reason));
  }

  public RunReport adopt(Mode mode, boolean takeOver) {
    Target.Claim claim = takeOver ? Target.Claim.TAKE_OVER : Target.Claim.REBUILD;
    return write(
        "adopt",
        mode,
        claim,
        takeOver ? Entry.Copying.KIND : "",
        adopting(run -> Adopt.perform(run, takeOver)));
  }

  public RunReport copy(Mode mode, TableName old) {
    return new Pipeline(OldTable.lend(workspace, old))
        .write(
            "adopt",
            mode,
            Target.Claim.USUAL,
            Entry.Copying.KIND,
            adopting(run -> Copy.perform(run, old)));
  }

  /** With a time, waits that long for what Hive has been asked to do. */
  public RunReport compact(Mode mode, boolean all, Optional<Duration> wait) {
    RunReport report =
        write(
            "compact",
            mode,
            Target.Claim.USUAL,
            Entry.Rewriting.KIND,
            run -> Compact.perform(run, all));
    if (wait.isPresent()
        && !mode.dryRun()
        && report.summary().detail() instanceof Compacted requested
        && requested.filesAfter() == null) {
      Requests.await(workspace, report, requested, wait.get());
    }
    return report;
  }

  public RunReport expire(Mode mode) {
    Rollups rollups = new Rollups(workspace);
    return write(
        "expire",
        mode,
        Target.Claim.USUAL,
        Entry.Expiry.KIND,
        followers(rollups, DeltaCopy.Task.EXPIRE),
        run -> {
          if (settings().retention().table().isPresent()) {
            rollups.requireLevel(run);
          }
          Expire.perform(run);
        });
  }

  /** It changes no table, so it finishes nothing that other runs began, and needs no Hive. */
  public RunReport land(Mode mode, Optional<String> start) {
    return Run.perform(
        workspace,
        new Run.Terms(
            "land", mode.dryRun(), mode.lockWait(), Target.Claim.NONE, run -> {}, markers()),
        run -> Land.perform(run, start));
  }

  public RunReport rebuildRollup(Mode mode, String name, boolean anew) {
    Rollups rollups = new Rollups(workspace);
    return write(
        "rollup rebuild",
        mode,
        Target.Claim.USUAL,
        "",
        followers(rollups, DeltaCopy.Task.FOLLOW),
        run -> rollups.rebuild(run, name, anew));
  }

  public RunReport syncDelta(Mode mode, boolean takeOver) {
    DeltaCopy.require(settings());
    return write(
        "delta sync",
        mode,
        Target.Claim.USUAL,
        "",
        followers(
            new Rollups(workspace), takeOver ? DeltaCopy.Task.TAKE_OVER : DeltaCopy.Task.REPAIR),
        run -> run.recover(period -> true));
  }

  public Verdict verify(Optional<PeriodRange> range, boolean deep, Duration lockWait) {
    return Verify.perform(
        workspace,
        range,
        deep,
        lockWait,
        new TreeMap<>(
            Map.of(
                Verdict.Check.ROLLUP,
                new Rollups(workspace),
                Verdict.Check.KAFKA,
                new Accounts(workspace),
                Verdict.Check.DELTA,
                new DeltaCopy(workspace, DeltaCopy.Task.FOLLOW))));
  }

  public Status status() {
    return Survey.of(workspace);
  }

  public History history(Optional<PeriodRange> range) {
    return History.of(workspace.ledger(), range);
  }

  /** With a file, also draws the answer there. */
  public Completeness completeness(Optional<ProcessTime> asOf, Optional<Address> html) {
    return html.map(file -> Page.write(workspace, asOf, file))
        .orElseGet(() -> Completeness.of(workspace, asOf));
  }

  public Backtest backtest(Optional<ProcessTime> asOf, Optional<PeriodRange> cutOffs) {
    return Backtest.of(workspace, asOf, cutOffs);
  }

  public Passage await(Wait.Request request) {
    return Wait.perform(workspace, request);
  }

  public Findings check(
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
      Floors before = run.ledger().floors();
      work.accept(run);
      if (!run.ledger().floors().equals(before)) {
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
        Target.Claim.USUAL,
        run -> {
          Chores.finish(run, "");
          rollups.check(run);
        },
        followers(rollups, DeltaCopy.Task.FOLLOW),
        work);
  }

  private RunReport write(
      String command, Mode mode, Target.Claim claim, String ownChore, Consumer<Run> work) {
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
      Target.Claim claim,
      String ownChore,
      List<Follower> followers,
      Consumer<Run> work) {
    return perform(command, mode, claim, run -> Chores.finish(run, ownChore), followers, work);
  }

  private RunReport perform(
      String command,
      Mode mode,
      Target.Claim claim,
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
