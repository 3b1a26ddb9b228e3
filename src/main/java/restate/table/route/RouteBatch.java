package restate.table.route;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.commit.Fence;
import restate.commit.FileSelector;
import restate.commit.Run;
import restate.config.RouteName;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.hive.HiveSession;
import restate.input.archive.ArchiveMoves;
import restate.input.archive.PeriodRequest;
import restate.input.landing.LandingFile;
import restate.ledger.Entry;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.report.Progress;
import restate.report.RunReport;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RejectsTable;
import restate.table.StagingArea;
import restate.table.TableSql;
import restate.table.layout.Layout;
import restate.table.route.cluster.ClusterRoute;
import restate.table.route.direct.DirectRoute;
import restate.table.route.direct.DirectRouteFolders;

/** One try at replacing a batch of periods: stage, check, intent, publish, count, commit. */
public final class RouteBatch implements AutoCloseable {
  // A batch shares its statements, which cost seconds each, and holds the lock while they run.
  private static final int MOST_PERIODS = 48;
  private static final int MOST_PARTITIONS = 1_000;
  private static final long MOST_BYTES = 4L << 30;

  private final Run run;
  private final HiveTable target;
  private final Progress progress;
  private final Fence fence;
  private final RejectsTable rejects;
  private final List<PeriodReplacement> replacements = new ArrayList<>();
  private final ArchiveMoves moves;
  private final ExistingPartitions holdings;
  private @Nullable StagingArea area;
  private @Nullable LoadRoute delivery;
  private boolean begun;
  private boolean closed;

  public RouteBatch(Run run) {
    this.run = run;
    this.target = run.target();
    this.progress = run.workspace().progress();
    this.fence = new Fence(run.workspace());
    this.rejects = new RejectsTable(run);
    this.moves = run.archive().moves();
    this.holdings = new ExistingPartitions(run);
  }

  public boolean isFull() {
    return replacements.size() >= MOST_PERIODS
        || replacements.stream().mapToInt(r -> r.change().version().hours().size()).sum()
            >= MOST_PARTITIONS
        || replacements.stream()
                .flatMap(r -> r.change().version().files().stream())
                .mapToLong(Version.SourceFile::size)
                .sum()
            >= MOST_BYTES;
  }

  public List<PeriodReplacement> replacements() {
    return List.copyOf(replacements);
  }

  /** Whether the intent is in the ledger, so that the table may have changed. */
  public boolean hasBegun() {
    return begun;
  }

  /** Reads the period into staging, or throws a {@link Refusal}. The table is not touched. */
  public void stage(PeriodRequest order, FileSelector planner) {
    LoadRoute route = delivery();
    ExistingPartitions.Held held = holdings.of(order);
    Version version =
        read(route, order, run.ledger().period(order.period()).versions().size() + 1, planner);
    if (version != null) {
      if (!run.isDryRun()) {
        moves.tryRename(order.period());
      }
      replacements.add(PeriodReplacement.of(order, version, held, run.ledger()));
    }
  }

  /**
   * Once all are staged, since it takes a query: leaves out those that would replace unknown rows.
   */
  public Map<ProcessTime, Refusal> refuseUnknownRows() {
    SortedMap<Partition, Long> unrecorded = holdings.unrecorded(replacements);
    Map<ProcessTime, Refusal> refused = new TreeMap<>();
    for (PeriodReplacement staged : replacements()) {
      PeriodRequest order = staged.order();
      SortedMap<Partition, Long> rows =
          new TreeMap<>(
              Maps.filterKeys(unrecorded, key -> key.period().equals(order.period().digits())));
      try {
        ExistingPartitions.checkMayReplace(order, rows);
        if (!rows.isEmpty()) {
          replacements.set(
              replacements.indexOf(staged),
              PeriodReplacement.of(
                  order,
                  staged.change().version(),
                  new ExistingPartitions.Held(
                      new TreeSet<>(Sets.union(rows.keySet(), staged.existing())), rows),
                  run.ledger()));
        }
      } catch (Refusal refusal) {
        replacements.remove(staged);
        refused.put(order.period(), refusal);
      }
    }
    return refused;
  }

  public void publish() {
    replacements.forEach(this::warnIfLostForGood);
    StagingArea staging = area();
    LoadRoute route = delivery();
    List<String> periods = PeriodReplacement.periods(replacements);
    target.layout().completeStaging(staging.files(), periods);
    String subject = Progress.span(periods);
    rejects.prepare(replacements.stream().map(r -> r.change().version()).toList());
    if (run.isDryRun()) {
      preview(plan(), periods);
      return;
    }
    HiveSession session = target.session();

    progress.step(Progress.Step.CHECK, subject);
    target.databaseStatement().ifPresent(session::execute);
    route.check();

    progress.step(Progress.Step.CLAIM, subject);
    run.checkLock();
    target.claim();
    rejects.attach();
    Layout.Plan plan = plan();
    target
        .layout()
        .sessionSettings(PeriodReplacement.touched(replacements), target.traits())
        .forEach(session::execute);
    // What Hive will not compile or permit must come to light before anything is dropped.
    route.compile(plan.loads());

    progress.step(Progress.Step.INTENT, subject);
    Map<String, Long> written = send(plan, subject);
    progress.step(Progress.Step.COUNT, subject);
    SortedMap<Partition, Long> wanted = new TreeMap<>();
    replacements.forEach(replacement -> wanted.putAll(replacement.after()));
    Partition.checkCounts(target.queries().count(counted(), periods), wanted);
    rejects.checkCounts();
    route
        .rows()
        .ifPresent(
            rows ->
                new OverwriteProof(run, replacements)
                    .check(
                        rows,
                        plan.loads().stream()
                            .mapToLong(load -> written.getOrDefault(load, 0L))
                            .sum()));
    route.delivered(replacements);
    progress.step(Progress.Step.COMMIT, subject);
    recordCommit();
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    rejects.close();
    replacements.forEach(replacement -> moves.forget(replacement.order().period()));
    if (area != null && delivery != null) {
      delivery.close();
      area.close();
      if (!run.isDryRun()) {
        new DirectRouteFolders(run.workspace()).deleteUnused(run);
      }
    }
  }

  /** Records the intent and sends the statements. Answers the rows that Hive says each wrote. */
  private Map<String, Long> send(Layout.Plan plan, String subject) {
    StagingArea staging = area();
    fence.post(staging.id(), target);
    try {
      recordIntent();
      replacements.forEach(replacement -> moves.carryOut(replacement.order().period()));
      Map<String, Long> written = fence.send(staging.id(), run, subject, plan.statements());
      fence.withdraw(staging.id());
      return written;
    } catch (Failure e) {
      if (e.code() == ErrorCode.HIVE_FAILED || !begun) {
        fence.withdraw(staging.id());
      } else {
        staging.keep();
        delivery().keep();
        rejects.keep();
      }
      throw e;
    }
  }

  /** Null if a file that was read in landing has changed meanwhile, and so is pending. */
  private @Nullable Version read(
      LoadRoute route, PeriodRequest order, int number, FileSelector planner) {
    try {
      return route.read(
          order,
          number,
          version -> {
            if (!moves.changed(order.period()).isEmpty()) {
              throw new Refusal("A file changed while it was read.");
            }
            planner.approve(version);
          });
    } catch (Refusal | Failure e) {
      List<LandingFile> changed = moves.changed(order.period());
      moves.forget(order.period());
      if (changed.isEmpty()) {
        throw e;
      }
      changed.forEach(run.report()::pending);
      return null;
    }
  }

  private Layout.Plan plan() {
    Layout.Plan plan =
        target
            .layout()
            .plan(replacements, delivery(), target, area().table(), run.ledger().cutoffs());
    return new Layout.Plan(
        Stream.concat(plan.statements().stream(), rejects.statements().stream()).toList(),
        plan.loads());
  }

  private TableSql counted() {
    return target.sql().within(PeriodReplacement.touched(replacements));
  }

  private LoadRoute delivery() {
    if (delivery == null) {
      delivery =
          switch (run.workspace().settings().route()) {
            case STAGED -> new StagedRoute(run, area());
            case DIRECT -> new DirectRoute(run, area());
            case CLUSTER -> new ClusterRoute(run, area());
          };
    }
    return delivery;
  }

  private StagingArea area() {
    if (area == null) {
      boolean forTable = run.workspace().settings().route() == RouteName.DIRECT;
      if (!run.isDryRun()) {
        fence.endEarlierAttempts(run);
        StagingArea.deleteLeftovers(run);
      }
      area = new StagingArea(run.workspace(), target, target.shape(), run.isDryRun(), forTable);
    }
    return area;
  }

  private void warnIfLostForGood(PeriodReplacement replacement) {
    ProcessTime period = replacement.order().period();
    if (!replacement.before().isEmpty()
        && run.ledger()
            .period(period)
            .current()
            .filter(Version::canBeRebuilt)
            .filter(version -> !run.archive().hasExpired(version, run.ledger().cutoffs()))
            .isEmpty()) {
      run.report()
          .warn(
              "The present rows of "
                  + period
                  + " are not all in the archive, so no rollback can bring them back.");
    }
  }

  private void preview(Layout.Plan plan, List<String> periods) {
    RunReport report = run.report();
    target.databaseStatement().ifPresent(report::planned);
    delivery().setUp().forEach(report::planned);
    target.claimStatements().forEach(report::planned);
    rejects.setUp().forEach(report::planned);
    target
        .layout()
        .sessionSettings(PeriodReplacement.touched(replacements), target.traits())
        .forEach(report::planned);
    target.claim();
    recordIntent();
    run.sendPosition();
    plan.statements().forEach(report::planned);
    report.planned(counted().count(periods));
    delivery().analyses(replacements).forEach(report::planned);
    recordCommit();
  }

  private void recordIntent() {
    run.record(
        new Entry.Intent(
            run.allocateStamp(),
            area().id(),
            replacements.stream().map(PeriodReplacement::change).toList()));
    begun = true;
  }

  private void recordCommit() {
    run.record(new Entry.Commit(area().id(), run.workspace().clock().instant()));
  }
}
