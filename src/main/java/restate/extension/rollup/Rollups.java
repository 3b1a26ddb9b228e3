package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.Follower;
import restate.ledger.Ledger;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.HiveTable;
import restate.table.Workspace;

/** The rollups of one table, for one run. */
public final class Rollups implements Follower, Auditor {
  private final Workspace workspace;
  private final Map<String, RollupDefinition> definitions = new HashMap<>();
  private boolean tried;

  public Rollups(Workspace workspace) {
    this.workspace = workspace;
  }

  /** Before a command that loads rows changes any: fails if a rollup could not follow them. */
  public void check(Run run) {
    // After a gap in the lock, another run may have changed what these remember.
    definitions.clear();
    all().forEach(rollup -> definition(run, rollup).check());
  }

  /** A failure leaves that rollup behind, and holds up no other. */
  @Override
  public void follow(Run run) {
    if (!tried && run.report().canGoOn()) {
      List<Failure> failures =
          all().stream().flatMap(rollup -> refresh(run, rollup).stream()).toList();
      if (!failures.isEmpty()) {
        run.report().stopped(Failure.ofAll(failures));
      }
    }
  }

  /** Has the end of this run recompute every window of one rollup. */
  public void rebuild(Run run, String name, boolean anew) {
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
    run.finishInterrupted(period -> true);
    if (!run.ledger().hasVersionsAfter(0)) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The ledger has no rows to build rollup "
              + name
              + " from. The first load builds it.\nIf the table has rows: restate adopt");
    }
    definition(run, rollup).renew(anew);
  }

  /** Before rows expire: fails unless every rollup has counted them. */
  public void requireUpToDate(Run run) {
    check(run);
    run.finishInterrupted(period -> true);
    follow(run);
    tried = true;
    for (RollupStatus status : RollupStatus.of(workspace.settings(), run.ledger())) {
      if ((status.behind() || !run.ledger().matchesTable()) && !run.isDryRun()) {
        throw new Failure(
            ErrorCode.BEHIND,
            "Rollup "
                + status.name()
                + " has yet to count some changes, so nothing has expired. See: restate status");
      }
    }
    for (RollupSettings rollup : all()) {
      if (workspace
          .settings()
          .retention()
          .table()
          .filter(kept -> kept.toSeconds() < rollup.window().size())
          .isPresent()) {
        run.report()
            .warn(
                "The windows of rollup "
                    + rollup.name()
                    + " are longer than retention.table, so they freeze before they are full.");
      }
    }
  }

  @Override
  public List<Discrepancy> audit(Ledger ledger, HiveTable target, boolean deep) {
    List<Discrepancy> found = new ArrayList<>();
    for (RollupSettings rollup : all()) {
      RollupStatus status = RollupStatus.of(rollup, workspace.settings(), ledger);
      if (status.behind()) {
        found.add(new Discrepancy("all", status.fault(), requireNonNull(status.next())));
      } else {
        ledger
            .maintenance()
            .rollup(rollup.name())
            .flatMap(mark -> fault(ledger, target, rollup, mark, deep))
            .ifPresent(
                fault ->
                    found.add(
                        new Discrepancy(
                            "all",
                            "Rollup " + rollup.name() + " " + fault,
                            rollup.rebuildCommand())));
      }
    }
    return found;
  }

  private Optional<String> fault(
      Ledger ledger, HiveTable target, RollupSettings rollup, RollupState mark, boolean deep) {
    RollupTables tables = new RollupTables(workspace.settings().name(), rollup);
    List<TableName> missing =
        tables.all().stream()
            .filter(name -> target.describe(name).filter(tables::owns).isEmpty())
            .toList();
    if (!missing.isEmpty()) {
      return Optional.of("lacks " + Wording.some(missing));
    }
    if (!deep || !ledger.matchesTable()) {
      return Optional.empty();
    }
    workspace.progress().step(Progress.Step.COUNT, "rollup " + rollup.name());
    TableChanges all =
        new TableChanges(
            ledger, rollup, workspace.settings().completeness().delay(), Optional.empty());
    long different =
        new WindowSql(tables, target.shape(), mark.columns(), mark.perRow())
            .countDifferent(target.session(), all.input(Spans.ALL));
    return different == 0
        ? Optional.empty()
        : Optional.of("differs from a recomputation in " + Wording.count(different, "window"));
  }

  private Optional<Failure> refresh(Run run, RollupSettings rollup) {
    RollupStatus status = RollupStatus.of(rollup, workspace.settings(), run.ledger());
    try {
      if (status.behind()) {
        catchUp(run, rollup);
      }
      return Optional.empty();
    } catch (Failure e) {
      if (!e.code().affectsOneStep() && e.code().exitStatus() != ErrorCode.CONFIG.exitStatus()) {
        throw e;
      }
      // What follows connects anew, and ends this session before it changes anything.
      run.target().close();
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

  private void catchUp(Run run, RollupSettings rollup) {
    RollupDefinition definition = definition(run, rollup);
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
      // The commands that load rows are refused for this. The others are not about rollups.
      run.report().warn(e.getMessage());
      return;
    }
    RollupRefresh refresh = new RollupRefresh(run, rollup);
    Optional<RollupState> unfinished =
        run.ledger().maintenance().rollup(rollup.name()).filter(mark -> mark.firing() != null);
    if (unfinished.isPresent()
        && !refresh.finish(unfinished.get(), requireNonNull(unfinished.get().firing()))) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          "What an interrupted run left ready in its state table has changed.\nNext: "
              + rollup.rebuildCommand());
    }
    if (RollupStatus.of(rollup, workspace.settings(), run.ledger()).behind()) {
      run.claimTable();
      refresh.perform(definition.establish());
    }
  }

  private RollupDefinition definition(Run run, RollupSettings rollup) {
    return definitions.computeIfAbsent(rollup.name(), name -> new RollupDefinition(run, rollup));
  }

  private List<RollupSettings> all() {
    return workspace.settings().rollups();
  }
}
