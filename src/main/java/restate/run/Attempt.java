package restate.run;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import restate.config.Route;
import restate.failure.ErrorCode;
import restate.failure.Failure;
import restate.failure.Refusal;
import restate.hive.HiveSession;
import restate.hive.Partition;
import restate.hive.TableSql;
import restate.ledger.Entry;
import restate.ledger.Version;
import restate.schema.TableLayout;
import restate.source.LandingFile;
import restate.source.Moves;
import restate.time.ProcessTime;

/** One try at replacing a batch of periods: stage, check, intent, publish, count, commit. */
final class Attempt implements AutoCloseable {
  // A batch shares its statements, which cost seconds each, and holds the lock while they run.
  private static final int MOST_PERIODS = 48;
  private static final int MOST_PARTITIONS = 1_000;
  private static final long MOST_BYTES = 4L << 30;

  private final Run run;
  private final Target target;
  private final Progress progress;
  private final Fence fence;
  private final RejectsTable rejects;
  private final List<Replacement> replacements = new ArrayList<>();
  private final Moves moves;
  private final Holdings holdings;
  private @Nullable StagingArea area;
  private @Nullable Delivery delivery;
  private boolean begun;
  private boolean closed;

  Attempt(Run run) {
    this.run = run;
    this.target = run.target();
    this.progress = run.workspace().progress();
    this.fence = new Fence(run.workspace());
    this.rejects = new RejectsTable(run);
    this.moves = run.archive().moves();
    this.holdings = new Holdings(run);
  }

  boolean isFull() {
    return replacements.size() >= MOST_PERIODS
        || replacements.stream().mapToInt(r -> r.change().version().hours().size()).sum()
            >= MOST_PARTITIONS
        || replacements.stream()
                .flatMap(r -> r.change().version().files().stream())
                .mapToLong(Version.SourceFile::size)
                .sum()
            >= MOST_BYTES;
  }

  List<Replacement> replacements() {
    return List.copyOf(replacements);
  }

  /** Whether the intent is in the ledger, so that the table may have changed. */
  boolean hasBegun() {
    return begun;
  }

  /** Reads the period into staging, or throws a {@link Refusal}. The table is not touched. */
  void stage(Order order, Planner planner) {
    Delivery route = delivery();
    Holdings.Held held = holdings.of(order);
    Version version =
        read(route, order, run.ledger().period(order.period()).versions().size() + 1, planner);
    if (version != null) {
      if (!run.isPreview()) {
        moves.rehearse(order.period());
      }
      replacements.add(Replacement.of(order, version, held, run.ledger()));
    }
  }

  /**
   * Once all are staged, since it takes a query: leaves out those that would replace unknown rows.
   */
  Map<ProcessTime, Refusal> vet() {
    SortedMap<Partition, Long> unrecorded = holdings.unrecorded(replacements);
    Map<ProcessTime, Refusal> refused = new TreeMap<>();
    for (Replacement staged : replacements()) {
      Order order = staged.order();
      SortedMap<Partition, Long> rows =
          new TreeMap<>(
              Maps.filterKeys(unrecorded, key -> key.period().equals(order.period().digits())));
      try {
        Holdings.checkMayReplace(order, rows);
        if (!rows.isEmpty()) {
          replacements.set(
              replacements.indexOf(staged),
              Replacement.of(
                  order,
                  staged.change().version(),
                  new Holdings.Held(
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

  void publish() {
    replacements.forEach(this::warnIfLostForGood);
    StagingArea staging = area();
    Delivery route = delivery();
    List<String> periods = Replacement.periods(replacements);
    if (target.layout() == TableLayout.ACID) {
      staging.files().mark(periods);
    }
    String subject = Progress.span(periods);
    rejects.prepare(replacements.stream().map(r -> r.change().version()).toList());
    if (run.isPreview()) {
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
    Plan plan = plan();
    target.roomFor(Plan.touched(replacements)).forEach(session::execute);
    // What Hive will not compile or permit must come to light before anything is dropped.
    route.rehearse(plan.loads());

    progress.step(Progress.Step.INTENT, subject);
    Map<String, Long> written = send(plan, subject);
    progress.step(Progress.Step.COUNT, subject);
    SortedMap<Partition, Long> wanted = new TreeMap<>();
    replacements.forEach(replacement -> wanted.putAll(replacement.after()));
    Partition.checkCounts(target.catalog().count(counted(), periods), wanted);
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
      if (!run.isPreview()) {
        new Placements(run.workspace()).sweep(run);
      }
    }
  }

  /** Records the intent and sends the statements. Answers the rows that Hive says each wrote. */
  private Map<String, Long> send(Plan plan, String subject) {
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
  private @Nullable Version read(Delivery route, Order order, int number, Planner planner) {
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

  private Plan plan() {
    return target.layout() == TableLayout.ACID
        ? Plan.ofMerge(
            replacements, delivery().rows().orElseThrow(), target, run.ledger().floors(), rejects)
        : Plan.of(replacements, delivery().loads(replacements), target, area().table(), rejects);
  }

  private TableSql counted() {
    return target.sql().within(Plan.touched(replacements));
  }

  private Delivery delivery() {
    if (delivery == null) {
      delivery =
          switch (run.workspace().settings().route()) {
            case STAGED -> new StagedDelivery(run, area());
            case DIRECT -> new DirectDelivery(run, area());
            case CLUSTER -> new ClusterDelivery(run, area());
          };
    }
    return delivery;
  }

  private StagingArea area() {
    if (area == null) {
      boolean forTable = run.workspace().settings().route() == Route.DIRECT;
      if (!run.isPreview()) {
        fence.settle(run);
        StagingArea.sweep(run);
      }
      area = new StagingArea(run.workspace(), target, target.shape(), run.isPreview(), forTable);
    }
    return area;
  }

  private void warnIfLostForGood(Replacement replacement) {
    ProcessTime period = replacement.order().period();
    if (!replacement.before().isEmpty()
        && run.ledger()
            .period(period)
            .current()
            .filter(Version::canBeRebuilt)
            .filter(version -> !run.archive().hasExpired(version, run.ledger().floors()))
            .isEmpty()) {
      run.report()
          .warn(
              "The present rows of "
                  + period
                  + " are not all in the archive, so no rollback can bring them back.");
    }
  }

  private void preview(Plan plan, List<String> periods) {
    RunReport report = run.report();
    target.databaseStatement().ifPresent(report::planned);
    delivery().setUp().forEach(report::planned);
    target.claimStatements().forEach(report::planned);
    rejects.setUp().forEach(report::planned);
    target.roomFor(Plan.touched(replacements)).forEach(report::planned);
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
            run.stamp(), area().id(), replacements.stream().map(Replacement::change).toList()));
    begun = true;
  }

  private void recordCommit() {
    run.record(new Entry.Commit(area().id(), run.workspace().clock().instant()));
  }
}
