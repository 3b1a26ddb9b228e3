package restate.table;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.Entry;
import restate.ledger.LedgerPosition;
import restate.ledger.PresentSettings;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.PeriodId;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.TableName;

/**
 * A table's columns, properties and owner, reconciled with the settings and the ledger. The rules
 * are the same for each kind of table, which supplies only the calls to its catalog.
 *
 * @param <T> the catalog's description of a table
 */
public abstract class TableDefinition<T extends StoredTable> {
  private final TableAccess access;
  private final Ownership ownership;
  private @Nullable Known<T> known;
  private @Nullable ReadSpec readSpec;
  private ColumnAdditions additions;

  /**
   * Whether a change has begun since the table was described, so that its folder may have files.
   */
  private boolean positionSent;

  private record Known<T>(Optional<T> stored, TableSchema schema, boolean claimed) {}

  /** The server is the hosts of the catalog, or empty for one on this machine. */
  protected TableDefinition(TableAccess access, Optional<String> server) {
    this.access = access;
    this.additions = new ColumnAdditions(access, AddedColumns.NONE);
    this.ownership =
        new Ownership(access.folders(), access.ledger(), server.orElse(Entry.Bound.LOCAL));
  }

  /** Asks the catalog about any of its tables. */
  public abstract Optional<T> describe(TableName name);

  /** Looks into any table that the catalog has described. */
  protected abstract TableSurvey survey(TableName name, T description);

  /** Sets properties of the table, and leaves its others. */
  public abstract void setProperties(Map<String, String> properties);

  /** Creates the table with {@link #schema} and these properties. */
  protected abstract void create(Map<String, String> properties);

  protected abstract void alter(List<Column> appended, List<Column> widened);

  /** Fails if this kind of table cannot serve the settings. The table may not exist yet. */
  protected void checkSupported(Optional<T> stored, TableSchema schema) {}

  /** Returns true if the table's times end at microseconds. The table may not exist yet. */
  protected boolean holdsMicroseconds(Optional<T> stored, TableSchema schema) {
    return schema.shape().limits().microseconds();
  }

  /** Returns the properties about its data files that a claim is to give the table. */
  protected Map<String, String> lackingProperties() {
    return Map.of();
  }

  /** Returns true if the catalog is known to have no tables, without asking it. */
  protected boolean isKnownEmpty() {
    return false;
  }

  /** Moves a new table out of a folder that another table uses, and returns whether it did. */
  protected boolean separateFolder() {
    return false;
  }

  public final TableAccess access() {
    return access;
  }

  public final TableSettings settings() {
    return access.folders().settings();
  }

  /** Returns the catalog's description of the table, or empty if the table does not exist. */
  public final Optional<T> stored() {
    return known().stored();
  }

  public final TableSchema schema() {
    return known().schema();
  }

  /** Looks into the table, which must exist. */
  public final TableSurvey survey() {
    return survey(settings().name(), stored().orElseThrow());
  }

  /** Looks into another table of the catalog, if that exists. */
  public final Optional<TableSurvey> survey(TableName name) {
    return describe(name).map(found -> survey(name, found));
  }

  /** Returns true if the table exists, and neither it nor the ledger says whose its rows are. */
  public final boolean isUnadopted() {
    return isUnadopted(stored());
  }

  /** Fails if a load could double rows that another job has written. */
  public final void checkMayLoad() {
    if (isUnadopted()) {
      OtherJobs.checkMayLoad(settings(), schema(), survey());
    }
  }

  /** Returns the table's shape without the columns that a claim would append or widen. */
  public final RowShape storedShape() {
    RowShape shape = schema().shape();
    if (stored().isEmpty()) {
      return shape;
    }
    List<Column> columns =
        stored().get().typedColumns(why -> TableSchema.mismatch(settings(), why));
    return schema().partitioning().shape(columns, shape.eventTime(), shape.limits());
  }

  /** Returns the table's folder, or empty if the table does not exist. */
  public final Optional<String> location() {
    return stored().map(StoredTable::location).filter(uri -> !uri.isEmpty());
  }

  /** Returns whether the table exists, names this ledger, and has the configured columns. */
  public final boolean isClaimed() {
    return known().claimed()
        || (hasLedgersProperties()
            && additions.lackingProperties(stored()).isEmpty()
            && !schema().needsAltering());
  }

  /** Returns the columns that loads have added, with those that are proposed. */
  public final AddedColumns added() {
    return additions.all(stored());
  }

  /** Has the schema include these columns, in place of any earlier proposal. A claim adds them. */
  public final void propose(AddedColumns columns) {
    if (!columns.equals(additions.proposed())) {
      Known<T> before = known;
      additions = new ColumnAdditions(access, columns);
      readSpec = null;
      known = null;
      known = before == null ? null : reconcile(before.stored());
    }
  }

  /** Creates the table, or gives it this ledger and the new columns, and binds the ledger to it. */
  public final void claim() {
    boolean due = !isClaimed();
    // The compaction's copy would no longer fit, and a take-over would trust incomplete counts.
    if (stored().isPresent()
        && (due || access.claim() == ClaimPolicy.TAKE_OVER)
        && access.ledger().maintenance().unfinished(Entry.CompactionIntent.class).isPresent()) {
      throw new Failure(
          settings().isIceberg() ? ErrorCode.ICEBERG_FAILED : ErrorCode.HIVE_FAILED,
          "The table cannot be altered or taken over while a compaction is unfinished.\nMend what stops that, then: restate compact");
    }
    if (due) {
      // A first run with another state folder, and so another lock, may have claimed it meanwhile.
      access.unlessDryRun(() -> ownership.check(describe(), access.claim()));
      createOrAlter();
      known = new Known<>(stored(), schema(), true);
      access.unlessDryRun(this::confirmClaim);
    } else if (!known().claimed() && !lackingProperties().isEmpty()) {
      setProperties(lackingProperties());
      known = new Known<>(describe(), schema(), true);
    }
    if (!hasPosition() && !positionSent && separateFolder()) {
      known = new Known<>(describe(), schema(), true);
    }
    ownership.bind(schema());
    additions = additions.record(stored());
  }

  /** Fails if the table belongs to another ledger, or has changes that this ledger lacks. */
  public final void checkLedger() {
    if (access.ledger().binding().isPresent()) {
      known();
    }
  }

  /** Checks the table if the server's address changed, so an idle run fails on a wrong server. */
  public final void checkIfMoved() {
    if (ownership.hasMoved() || isKnownEmpty()) {
      checkLedger();
    }
  }

  /** Stores the position, so that no older copy of the ledger can change the table. */
  public final void setPosition(LedgerPosition position) {
    setProperties(Map.of(StoredTable.POSITION, position.toString()));
    positionSent = true;
  }

  /** Returns whether the table has a position. Only releases after 0.1.0 set one. */
  public final boolean hasPosition() {
    return stored().flatMap(StoredTable::position).isPresent();
  }

  /**
   * Returns the position of the table's last change, if this ledger lacks that entry. Only a
   * take-over gets this far with such a ledger.
   */
  public final Optional<LedgerPosition> lostPosition() {
    return ownership.lostPosition(stored());
  }

  /** Returns the failure for a ledger that this evidence shows to be older than the table. */
  public final Failure olderThanTable(String evidence) {
    return ownership.olderThanTable(evidence);
  }

  /** Forgets the description, so that the next call asks the catalog again. */
  public void forget() {
    known = null;
    readSpec = null;
    positionSent = false;
  }

  final ReadSpec readSpec() {
    if (readSpec == null) {
      readSpec =
          schema()
              .readSpec()
              .continuing(access.ledger().readSpecs().toList())
              .requiring(schema().shape().limits().required());
    }
    return readSpec;
  }

  private void createOrAlter() {
    Map<String, String> properties = new TreeMap<>(schema().partitioning().properties());
    Map<String, String> lacking = new TreeMap<>(lackingProperties());
    lacking.putAll(additions.lackingProperties(stored()));
    properties.putAll(lacking);
    properties.put(StoredTable.OWNER, ownership.owner());

    access.ledger().since().ifPresent(first -> properties.put(StoredTable.SINCE, first.digits()));
    if (stored().isEmpty()) {
      create(properties);
      return;
    }
    if (!hasLedgersProperties()) {
      if (access.ledger().binding().isEmpty() && lostPosition().isPresent()) {
        // A new ledger has no versions that could undo the old one's.
        properties.put(
            StoredTable.POSITION,
            access.ledger().position(access.platform().clock().instant()).toString());
      }
      setProperties(properties);
    } else if (!lacking.isEmpty()) {
      setProperties(lacking);
    }
    alter(schema().appended(), schema().widened());
  }

  private void confirmClaim() {
    Optional<T> claimed = describe();
    ownership.checkOwner(claimed, ClaimPolicy.USUAL);
    known = new Known<>(claimed, schema(), true);
  }

  private boolean hasLedgersProperties() {
    Optional<PeriodId> since = access.ledger().since();
    return stored().flatMap(StoredTable::owner).equals(Optional.of(ownership.owner()))
        && (since.isEmpty() || since.equals(stored().flatMap(StoredTable::since)));
  }

  private boolean isUnadopted(Optional<T> stored) {
    return stored.filter(found -> found.owner().isEmpty()).isPresent()
        && access.ledger().since().isEmpty();
  }

  private Known<T> known() {
    if (known == null) {
      Optional<T> stored = describe();
      ownership.check(stored, access.claim());
      known = reconcile(stored);
    }
    return known;
  }

  private Known<T> reconcile(Optional<T> stored) {
    Optional<TableSurvey> survey = stored.map(found -> survey(settings().name(), found));
    TableSchema schema =
        survey.isPresent()
            ? TableSchema.ofExisting(
                settings(),
                survey.get(),
                access.claim(),
                lastFileOrder(),
                fedColumns(),
                additions.all(stored))
            : TableSchema.ofNew(settings(), access.ledger().binding(), additions.all(stored));
    checkSupported(stored, schema);
    if (access.claim() == ClaimPolicy.USUAL && isUnadopted(stored)) {
      OtherJobs.checkMayLoad(settings(), schema, survey.orElseThrow());
    }
    return new Known<>(stored, schema.withMicroseconds(holdsMicroseconds(stored, schema)), false);
  }

  private Optional<T> describe() {
    return describe(settings().name());
  }

  private List<String> lastFileOrder() {
    return PresentSettings.latestReadSpec(access.ledger())
        .map(ReadSpec::storedNames)
        .orElse(List.of());
  }

  private Set<String> fedColumns() {
    return access
        .ledger()
        .readSpecs()
        .filter(spec -> !spec.read().equals(ReadSettings.RECOVERED))
        .flatMap(spec -> spec.storedNames().stream())
        .collect(toSet());
  }
}
