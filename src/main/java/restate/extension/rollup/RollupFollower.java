package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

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
    all().forEach(rollup -> definition(context, rollup).check());
  }

  /** Refreshes each rollup. A failure leaves that rollup behind, and does not block the others. */
  @Override
  public void follow(RunContext context) {
    Run run = context.run();
    if (!tried && run.report().canGoOn()) {
      List<Failure> failures =
          all().stream().flatMap(rollup -> refresh(context, rollup).stream()).toList();
      if (!failures.isEmpty()) {
        run.report().stopped(Failure.ofAll(failures));
      }
      // A rollup that has left the configuration is purged as it stands.
      if (run.report().canGoOn()) {
        RollupLedger.statesOf(run.ledger()).keySet().stream()
            .filter(name -> all().stream().noneMatch(rollup -> rollup.name().equals(name)))
            .forEach(name -> purge(context, name, false).purgeErased());
      }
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
      purge(context, name, all().stream().anyMatch(rollup -> rollup.name().equals(name)))
          .purgeClear(values);
    }
  }

  /** Arranges for every window of one rollup to be recomputed at the end of this run. */
  void rebuild(RunContext context, String name, boolean anew) {
    Run run = context.run();
    RollupSettings rollup =
        all().stream()
            .filter(one -> one.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new Failure(
                        ErrorCode.USAGE,
                        "There is no rollup "
                            + Wording.quoted(name)
                            + ". The configuration has "
                            + (all().isEmpty()
                                ? "none"
                                : Wording.some(all().stream().map(RollupSettings::name).toList()))
                            + "."));
    context.replacer().finishInterrupted();
    if (!run.ledger().scans().hasVersionsAfter(0)) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The ledger has no rows to build rollup "
              + name
              + " from. The first load builds it.\nIf the table has rows: restate adopt");
    }
    definition(context, rollup).renew(anew);
  }

  /** Fails unless every rollup has counted the rows that are about to expire. */
  @Override
  public void beforeExpiry(RunContext context) {
    if (settings.retention().table().isEmpty()) {
      return;
    }
    for (RollupSettings rollup : all()) {
      if (settings.retention().table().orElseThrow().toSeconds() < rollup.window().size()) {
        throw new Failure(
            ErrorCode.CONFIG,
            "The windows of rollup "
                + rollup.name()
                + " are longer than retention.table, so they would freeze before they are full. Nothing has expired.\nRaise retention.table, or shorten the window.");
      }
    }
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

  private Optional<Failure> refresh(RunContext context, RollupSettings rollup) {
    Run run = context.run();
    RollupStatus status = RollupStatus.of(rollup, settings, run.ledger());
    try {
      if (status.behind()) {
        catchUp(context, rollup);
      }
      return Optional.empty();
    } catch (Failure e) {
      if (!e.code().affectsOneStep() && e.code().exitStatus() != ErrorCode.CONFIG.exitStatus()) {
        throw e;
      }
      // The next step reconnects, and ends this session before it changes anything.
      run.table().close();
      return Optional.of(
          new Failure(
              e.code(),
              status.fault()
                  + ", which keeps what was loaded. "
                  + e.getMessage()
                  + (e.code().affectsOneStep()
                      ? "\nThe next run catches up. If the rollup's tables were dropped or changed: "
                          + rollup.rebuildCommand()
                      : ""),
              e));
    }
  }

  private void catchUp(RunContext context, RollupSettings rollup) {
    Run run = context.run();
    RollupDefinition definition = definition(context, rollup);
    if (!run.ledger().matchesTable()) {
      run.report()
          .warn(
              "Rollup "
                  + rollup.name()
                  + " stays behind until the table has no unfinished change.");
      return;
    }
    if (!definition.canAsk()) {
      run.report()
          .note(
              "Would build rollup " + rollup.name() + ". Its statements depend on Hive's answers.");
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
      run.report().warn(e.getMessage());
      return;
    }
    RollupRefresh refresh = definition.refresh();
    Optional<RollupState> unfinished =
        RollupLedger.stateOf(run.ledger(), rollup.name()).filter(state -> state.firing() != null);
    if (unfinished.isPresent()
        && !refresh.finish(unfinished.get(), requireNonNull(unfinished.get().firing()))) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          "What an interrupted run left ready in its state table has changed.\nNext: "
              + rollup.rebuildCommand());
    }
    if (RollupStatus.of(rollup, settings, run.ledger()).behind()) {
      context.table().definition().claim();
      refresh.perform(definition.establish());
    }
    purge(context, rollup.name(), true).purgeErased();
  }

  private static RollupPurge purge(RunContext context, String name, boolean refreshed) {
    return new RollupPurge(context.run(), context.workspace(), context.table(), name, refreshed);
  }

  private RollupDefinition definition(RunContext context, RollupSettings rollup) {
    Run run = context.run();
    Consumer<RollupResult> report =
        firing -> {
          firings.add(firing);
          run.report().put(RollupResult.section(firings));
        };
    return definitions.computeIfAbsent(
        rollup.name(),
        name ->
            new RollupDefinition(
                run,
                context.table(),
                settings,
                rollup,
                new RollupRefresh(run, context.table(), context.workspace(), rollup, report)));
  }

  private List<RollupSettings> all() {
    return RollupSettings.of(settings);
  }
}
