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

  /** What has been committed, and whether an earlier try has left files behind. */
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
    found.ifPresent(description -> seen.putIfAbsent(name, description));
    return found;
  }

  /** Disconnects, and forgets what was seen. */
  public void forget() {
    seen.clear();
    session.close();
  }

  /** Makes a change that adds no snapshot, such as one of properties or columns. */
  public void alter(TableName name, String description, Consumer<Table> change) {
    if (access.report().isDryRun()) {
      announce(name, description);
    } else {
      commit(name, "", change);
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
    int conflicts = 0;
    int unknowns = 0;
    RuntimeException last = null;
    try {
      while (true) {
        BaseTable table = session.require(name);
        TableMetadata base = table.operations().current();
        if (id.equals(base.properties().get(LAST_COMMIT))) {
          return committed(name, base, true);
        }
        if (last != null && (conflicts > MOST_CONFLICTS || unknowns > MOST_UNKNOWNS)) {
          throw session.failure("commit to " + name, last);
        }
        TableMetadata draft =
            draft(
                name,
                table,
                prefix,
                change.andThen(
                    changed -> changed.updateProperties().set(LAST_COMMIT, id).commit()));
        access.lockCheck().run();
        try {
          table.operations().commit(base, draft);
          return committed(name, draft, last != null);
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
