package restate.extension.rollup;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import restate.archive.privacy.FormerValues;
import restate.commit.Run;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Follower;
import restate.extension.Purgeable;
import restate.extension.RunContext;
import restate.report.RunReport;

/** Brings a table's rollups up to date at the end of one run. */
final class RollupFollower implements Follower {
  private final TableSettings settings;
  private final Map<String, RollupDefinition> definitions = new HashMap<>();
  private final List<RollupResult> firings = new ArrayList<>();
  private boolean tried;

  RollupFollower(TableSettings settings) {
    this.settings = settings;
  }

  @Override
  public void beforeLoad(RunContext context) {
    // If the lock was yielded, another run may have changed what these definitions have cached.
    definitions.clear();
    all().forEach(rollup -> definition(context.run(), rollup).check());
  }

  /** Refreshes each rollup. A failure leaves that rollup behind, and does not block the others. */
  @Override
  public void follow(RunContext context) {
    Run run = context.run();
    if (tried || !run.report().canGoOn()) {
      return;
    }
    List<RollupStatus> behind =
        RollupStatus.of(settings, run.ledger()).stream().filter(RollupStatus::behind).toList();
    Follower.followEach(
            behind,
            status -> catchUp(run, named(status.name()).orElseThrow()),
            (status, e) -> leaveBehind(run, status, e))
        .ifPresent(run.report()::stopped);
    // A rollup that has left the configuration is purged as it stands.
    if (run.report().canGoOn()) {
      RollupLedger.statesOf(run.ledger()).keySet().stream()
          .filter(name -> named(name).isEmpty())
          .forEach(name -> purge(run, name).purgeErased());
    }
  }

  void purge(RunContext context, FormerValues values) {
    follow(context);
    for (RollupStatus status : RollupStatus.of(settings, context.run().ledger())) {
      if (status.behind()) {
        throw new Failure(
            ErrorCode.BEHIND,
            status.fault()
                + ", so it keeps its clear values.\nNext: "
                + status.next()
                + " && "
                + Purgeable.REMEDY);
      }
    }
    for (String name : RollupLedger.statesOf(context.run().ledger()).keySet()) {
      purge(context.run(), name).purgeClear(values);
    }
  }

  /** Arranges for every window of one rollup to be recomputed at the end of this run. */
  void rebuild(RunContext context, String name, boolean anew) {
    Run run = context.run();
    RollupSettings rollup = named(name).orElseThrow(() -> unknown(name));
    context.replacer().finishInterrupted();
    if (!run.ledger().scans().hasVersionsAfter(0)) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The ledger has no rows to build rollup "
              + name
              + " from. The first load builds it.\nIf the table has rows: restate adopt");
    }
    definition(context.run(), rollup).renew(anew);
  }

  /** Fails unless every rollup has counted the rows that are about to expire. */
  @Override
  public void beforeExpiry(RunContext context) {
    if (settings.retention().table().isEmpty()) {
      return;
    }
    all().forEach(rollup -> new RollupFit(rollup).checkRetention(settings.retention()));
    Run run = context.run();
    beforeLoad(context);
    context.replacer().finishInterrupted();
    follow(context);
    tried = true;
    for (RollupStatus status : RollupStatus.of(settings, run.ledger())) {
      if ((status.behind() || !run.ledger().matchesTable()) && !run.report().isDryRun()) {
        throw new Failure(
            ErrorCode.BEHIND,
            "Rollup "
                + status.name()
                + " has yet to count some changes, so nothing has expired. See: restate status");
      }
    }
  }

  private Failure unknown(String name) {
    List<String> names = all().stream().map(RollupSettings::name).toList();
    String known = names.isEmpty() ? "none" : Wording.some(names);
    return new Failure(
        ErrorCode.USAGE,
        "There is no rollup " + Wording.quoted(name) + ". The configuration has " + known + ".");
  }

  private Failure leaveBehind(Run run, RollupStatus status, Failure cause) {
    // The next step reconnects, and ends this session before it changes anything.
    run.table().close();
    return Follower.leftBehind(
        cause,
        status.fault() + ", which keeps what was loaded.",
        "The next run catches up. If the rollup's tables were dropped or changed: "
            + named(status.name()).orElseThrow().rebuildCommand());
  }

  private void catchUp(Run run, RollupSettings rollup) {
    RollupDefinition definition = definition(run, rollup);
    RunReport report = run.report();
    String name = rollup.name();
    if (!run.ledger().matchesTable()) {
      report.warn("Rollup " + name + " stays behind until the table has no unfinished change.");
      return;
    }
    if (!definition.canAsk()) {
      report.note("Would build rollup " + name + ". Its statements depend on Hive's answers.");
      return;
    }
    try {
      definition.check();
    } catch (Failure e) {
      if (e.code() != ErrorCode.CONFIG) {
        throw e;
      }
      // Commands that load rows fail on this error. Other commands are not about rollups, so they
      // only warn.
      report.warn(e.getMessage());
      return;
    }
    definition.catchUp();
  }

  private RollupPurge purge(Run run, String name) {
    return new RollupPurge(run, new RollupTables(run.table(), name), named(name).isPresent());
  }

  private RollupDefinition definition(Run run, RollupSettings rollup) {
    Consumer<RollupResult> report =
        firing -> {
          firings.add(firing);
          run.report().put(RollupResult.section(firings));
        };
    return definitions.computeIfAbsent(
        rollup.name(), name -> new RollupDefinition(run, rollup, report));
  }

  private Optional<RollupSettings> named(String name) {
    return all().stream().filter(rollup -> rollup.name().equals(name)).findFirst();
  }

  private List<RollupSettings> all() {
    return RollupSettings.of(settings);
  }
}
