package restate.table.iceberg.commit;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.TableName;
import restate.table.TableAccess;
import restate.table.iceberg.catalog.CatalogErrors;
import restate.table.iceberg.catalog.CatalogSession;
import restate.table.iceberg.schema.IcebergDescription;

/**
 * Commits changes to Iceberg tables, each whole or not at all.
 *
 * <p>A try reads the table's metadata, works out the change from that alone, checks the lock, and
 * then asks the catalog to swap that very metadata. So a run that loses its lock has at most one
 * request under way, and that fails once the table has any newer snapshot. After a conflict or an
 * unknown outcome, the next try first looks whether the change is there.
 */
public final class Committer {
  /** The table property that names the last commit that restate has made. */
  static final String LAST_COMMIT = "restate.commit";

  private static final int MOST_CONFLICTS = 12;
  private static final int MOST_UNKNOWNS = 3;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  private final CatalogSession session;
  private final TableAccess access;
  private final Map<TableName, IcebergDescription> seen = new HashMap<>();

  /** For each table, the snapshot that this run's last request builds on, unless that was made. */
  private final Map<TableName, Optional<Long>> unsettled = new HashMap<>();

  /** What has been committed, and whether a try that seemed to fail may have left files behind. */
  public record Outcome(TableMetadata metadata, boolean wasRetried) {}

  public Committer(CatalogSession session, TableAccess access) {
    this.session = session;
    this.access = access;
  }

  public CatalogSession session() {
    return session;
  }

  public TableAccess access() {
    return access;
  }

  /** Describes a table. Its later commits fail if another ledger has changed it since. */
  public Optional<IcebergDescription> describe(TableName name) {
    Optional<IcebergDescription> found = session.load(name).map(IcebergDescription::of);
    if (session.isOfAnotherKind(name) && name.equals(access.folders().settings().name())) {
      throw new Failure(
          ErrorCode.CONFIG,
          name
              + " is a Hive table, not an Iceberg table.\nName a new table and state, set hive.url, and fill it: restate adopt --from-table hive:"
              + name);
    }
    found.ifPresent(description -> seen.putIfAbsent(name, description));
    return found;
  }

  /** Disconnects, and forgets what was seen. */
  public void forget() {
    seen.clear();
    session.close();
  }

  /**
   * Changes properties or columns. That takes an empty snapshot too, or else a REST catalog could
   * apply the request at any later time, over a newer owner or position.
   */
  public void alter(TableName name, String description, Consumer<Table> change) {
    if (access.report().isDryRun()) {
      announce(name, description);
    } else {
      TableAttempt.commitAlone(this, name, Optional.empty(), change);
    }
  }

  /** Lists a step in the report of a dry run. */
  public void announce(TableName name, String description) {
    access.report().planned("-- Iceberg, " + name + ": " + description);
  }

  /**
   * Applies the change to a draft of the table, and commits the draft.
   *
   * @param prefix starts the name of each metadata file that the change writes
   * @param change is called again for each try, and must take all that it needs from the draft
   */
  @CanIgnoreReturnValue
  Outcome commit(TableName name, String prefix, Consumer<Table> change) {
    String id = access.platform().randomId();
    Map<String, TableMetadata> sent = new HashMap<>();
    int conflicts = 0;
    int unknowns = 0;
    RuntimeException last = null;
    try {
      while (true) {
        BaseTable table = session.require(name);
        TableMetadata base = table.operations().current();
        TableMetadata landed = sent.get(base.properties().get(LAST_COMMIT));
        if (landed != null) {
          return committed(name, landed, true);
        }
        if (last != null && (conflicts > MOST_CONFLICTS || unknowns > MOST_UNKNOWNS)) {
          throw session.failure("commit to " + name, last);
        }
        String tryId = id + "-" + sent.size();
        TableMetadata draft =
            draft(
                name,
                table,
                prefix,
                change.andThen(
                    changed -> changed.updateProperties().set(LAST_COMMIT, tryId).commit()));
        access.lockCheck().run();
        sent.put(tryId, draft);
        unsettled.put(name, snapshotOf(base));
        try {
          table.operations().commit(base, draft);
          return committed(name, draft, sent.size() > 1);
        } catch (CommitFailedException e) {
          last = e;
          conflicts++;
        } catch (RuntimeException e) {
          if (e instanceof CleanableFailure) {
            throw session.failure("commit to " + name, e);
          }
          last = e;
          unknowns++;
        }
        LoggerFactory.getLogger(Committer.class).debug("Trying the commit to {} again", name, last);
        access.platform().sleep(pause(conflicts + unknowns, id));
      }
    } catch (Failure e) {
      // Even a conflict may be the answer to a request that the client has sent twice.
      boolean mayHaveLanded = unknowns > 0 || (last != null && e.code().isTableUnreachable());
      throw mayHaveLanded && e.code().exitStatus() == ErrorCode.OUTCOME_UNKNOWN.exitStatus()
          ? unknown(name, e)
          : e;
    }
  }

  /**
   * Returns true if a request of this run may still take effect. No answer rules that out, since a
   * client or a proxy may have sent the request twice. Only a newer snapshot does.
   */
  boolean mayStillLand() {
    unsettled.entrySet().removeIf(request -> !isAt(request.getKey(), request.getValue()));
    return !unsettled.isEmpty();
  }

  private boolean isAt(TableName name, Optional<Long> snapshot) {
    return session
        .load(name)
        .filter(table -> snapshotOf(table.operations().current()).equals(snapshot))
        .isPresent();
  }

  private static Optional<Long> snapshotOf(TableMetadata metadata) {
    return Optional.ofNullable(metadata.currentSnapshot()).map(Snapshot::snapshotId);
  }

  private TableMetadata draft(
      TableName name, BaseTable table, String prefix, Consumer<Table> change) {
    TableMetadata base = table.operations().current();
    access.lockCheck().run();
    checkNoOtherLedger(name, new IcebergDescription(base));
    DraftOperations draft = new DraftOperations(table.operations(), base, prefix);
    return CatalogErrors.attempt(
        "change " + name,
        () -> {
          change.accept(new BaseTable(draft, table.name(), report -> {}));
          return draft.current();
        });
  }

  /** A run with another state folder has another lock, so only the table can tell of it. */
  private void checkNoOtherLedger(TableName name, IcebergDescription now) {
    IcebergDescription before = seen.getOrDefault(name, now);
    if (!Objects.equals(now.metadata().uuid(), before.metadata().uuid())
        || !now.owner().equals(before.owner())
        || !(now.position().equals(before.position())
            || now.position().filter(access.ledger()::holds).isPresent())) {
      throw new Failure(
          ErrorCode.WRONG_LEDGER,
          name
              + " has just been replaced, or changed by a run with another state folder. This run's change was not made.\nSee: restate doctor");
    }
  }

  private Outcome committed(TableName name, TableMetadata metadata, boolean wasRetried) {
    seen.put(name, new IcebergDescription(metadata));
    unsettled.remove(name);
    return new Outcome(metadata, wasRetried);
  }

  /** The pauses double, and differ between commits so that two writers do not stay in step. */
  private static Duration pause(int tries, String id) {
    Duration usual = Comparators.min(FIRST_PAUSE.multipliedBy(1L << (tries - 1)), LONGEST_PAUSE);
    return usual.plusMillis(Math.floorMod((long) id.hashCode() * tries, usual.toMillis()) / 2);
  }

  private static Failure unknown(TableName name, Failure cause) {
    return new Failure(
        ErrorCode.OUTCOME_UNKNOWN,
        "It is not known whether the commit to "
            + name
            + " was made. Readers have all of it or none. "
            + cause.getMessage(),
        cause);
  }
}
