package restate.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.hive.Catalog;
import restate.hive.HiveSession;
import restate.hive.ServerTraits;
import restate.hive.TableDescription;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.TableName;
import restate.table.layout.Layout;
import restate.table.route.RouteRequirements;

/** The table in Hive. It connects when first asked something, and checks whose table it is. */
public final class HiveTable implements AutoCloseable {
  private final Workspace workspace;
  private final Ledger ledger;
  private final Ownership ownership;
  private final ClaimPolicy claim;
  private boolean startsLocalHive = true;
  private @Nullable HiveSession session;
  private @Nullable Known known;
  private @Nullable ReadSpec readSpec;

  /** What to do about a table that does not name this ledger. */
  public enum ClaimPolicy {
    /** The table is only looked at, as it stands. */
    NONE,
    /** Take it only if neither it nor the ledger has been claimed before. */
    USUAL,
    /** Also if its ledger was in this state folder and is gone. */
    REBUILD,
    TAKE_OVER
  }

  private record Known(
      Optional<TableDescription> description,
      TableSchema schema,
      ServerTraits traits,
      boolean claimed) {
    Known asClaimed(Optional<TableDescription> now) {
      return new Known(now, schema, traits, true);
    }
  }

  public HiveTable(Workspace workspace, Ledger ledger, ClaimPolicy claim) {
    this.workspace = workspace;
    this.ledger = ledger;
    this.ownership = new Ownership(workspace, ledger);
    this.claim = claim;
  }

  /** Leaves a local Hive that has never run unstarted. It is then taken to have no tables. */
  public HiveTable withoutStartingLocalHive() {
    startsLocalHive = false;
    return this;
  }

  public HiveSession session() {
    if (session == null) {
      session = workspace.connector().connectForWriting();
    }
    return session;
  }

  public Catalog catalog() {
    return new Catalog(session());
  }

  public TableQueries queries() {
    return new TableQueries(session());
  }

  public boolean exists() {
    return known().description().isPresent();
  }

  public RowShape shape() {
    return known().schema().shape();
  }

  /** How files are read today. */
  public ReadSpec readSpec() {
    if (readSpec == null) {
      readSpec = known().schema().recipe().succeeding(ledger.readSpecs().map(ReadSpec::names));
    }
    return readSpec;
  }

  public TableSql sql() {
    return new TableSql(
        workspace.settings().name(), shape(), layout(), known().schema().periodColumn(), "");
  }

  /** Without the columns that the next load is to append or widen. */
  public TableSql sqlAsItStands() {
    return description()
        .map(
            table ->
                TableSql.of(
                    workspace.settings().name(),
                    TableSchema.ofExisting(workspace.settings(), table, false).shape(),
                    table))
        .orElseGet(this::sql);
  }

  public Layout layout() {
    return known().schema().layout();
  }

  /** What Hive has now, of every period or those in a range. */
  public TableRowCounts countRows(Optional<PeriodRange> range) {
    return new TableRowCounts(this::queries, sql(), exists(), range);
  }

  /** Empty while the table does not exist. */
  public Optional<TableDescription> description() {
    return known().description();
  }

  /** The statement that has the table name this floor, unless it does. */
  public Optional<String> cutoffStatement(@Nullable EventHour cutoff) {
    return Optional.ofNullable(cutoff)
        .filter(
            hour ->
                !description()
                    .flatMap(table -> table.cutoff(shape().grain()))
                    .equals(Optional.of(hour)))
        .map(hour -> sql().setProperties(Map.of(TableDescription.CUTOFF, hour.digits())));
  }

  /**
   * Returns what must run before these partitions are dropped, if their files would outlast them.
   */
  public List<String> emptyingStatements(Set<Partition> partitions, StagingTable staging) {
    return keepsDroppedFiles() ? sql().empty(partitions, staging) : List.of();
  }

  /** Those of one period, or all. */
  public SortedSet<Partition> partitions(Optional<ProcessTime> period) {
    return exists() ? queries().partitions(sql(), period) : new TreeSet<>();
  }

  /** The statements that make the table exist, name this ledger and have the configured columns. */
  public List<String> claimStatements() {
    if (known().claimed()) {
      return List.of();
    }
    String owner = ownership.owner();
    if (exists()) {
      boolean named =
          known().description().flatMap(TableDescription::owner).equals(Optional.of(owner));
      Map<String, String> properties = new TreeMap<>(Map.of(TableDescription.OWNER, owner));
      if (ledger.binding().isEmpty() && lostPosition().isPresent()) {
        // A new ledger has no versions that could undo the old one's.
        properties.put(
            TableDescription.POSITION, ledger.position(workspace.clock().instant()).toString());
      }
      List<String> statements =
          new ArrayList<>(named ? List.of() : List.of(sql().setProperties(properties)));
      statements.addAll(sql().alter(known().schema().appended(), known().schema().widened()));
      return statements;
    }
    return List.of(
        layout()
            .createStatement(
                sql(), workspace.settings().storedAs(), traits().wantsExternal(), owner));
  }

  /** Creates the database if that is missing, and then claims the table. */
  public void createDatabaseAndClaim(Run run) {
    databaseStatement().ifPresent(run::execute);
    claim(run);
  }

  /** Sends the claim statements, and binds the ledger to the table. */
  public void claim(Run run) {
    List<String> statements = claimStatements();
    Known before = known();
    // Its copy would no longer fit the table, and a take-over would believe counts that are short.
    if (exists()
        && (!statements.isEmpty() || claim == ClaimPolicy.TAKE_OVER)
        && ledger.maintenance().unfinished(Entry.CompactionIntent.class).isPresent()) {
      throw new Failure(
          ErrorCode.HIVE_FAILED,
          "The table cannot be altered or taken over while a compaction is unfinished.\nMend what stops that, then: restate compact");
    }
    if (!statements.isEmpty()) {
      // A first run with another state folder, and so another lock, may have come in between.
      run.perform(() -> ownership.check(describe(), claim));
      statements.forEach(run::execute);
      known = before.asClaimed(before.description());
      run.perform(
          () -> {
            Optional<TableDescription> claimed = describe();
            ownership.checkOwner(claimed, ClaimPolicy.USUAL);
            known = before.asClaimed(claimed);
          });
    }
    ownership.bind(shape().grain(), layout().name());
  }

  /** Fails if the table is another ledger's, or has changes that this ledger lacks. */
  void checkLedger() {
    if (ledger.binding().isPresent()) {
      known();
    }
  }

  /**
   * Where the table's last change was recorded, if not in this ledger. Only a take-over sees one.
   */
  public Optional<LedgerPosition> lostPosition() {
    return ownership.lostPosition(description());
  }

  /** Whether the table has a position, which it has not until a release after 0.1.0 changes it. */
  public boolean hasPosition() {
    return description().flatMap(TableDescription::position).isPresent();
  }

  public Failure olderThanTable(String evidence) {
    return ownership.olderThanTable(evidence);
  }

  /** Fails if the configured route cannot serve this table or these folders. */
  public void checkRoute() {
    RouteRequirements.check(workspace, known().description(), layout());
  }

  /** The statement that creates the table's database, if that is missing. */
  public Optional<String> databaseStatement() {
    TableName name = workspace.settings().name();
    boolean there =
        exists()
            || known().claimed()
            || name.database().equals("default")
            || (!isOffline() && catalog().hasDatabase(name));
    return there ? Optional.empty() : Optional.of(sql().createDatabase());
  }

  @Override
  public void close() {
    if (session != null) {
      session.close();
      session = null;
    }
    known = null;
    readSpec = null;
  }

  public ServerTraits traits() {
    return known().traits();
  }

  /** Empty while the table does not exist. */
  public Optional<String> location() {
    return known().description().map(TableDescription::location);
  }

  Map<String, String> properties() {
    return known().description().map(TableDescription::properties).orElse(Map.of());
  }

  public boolean keepsDroppedFiles() {
    return known().description().filter(t -> t.keepsDroppedFiles(traits().purges())).isPresent();
  }

  /** Even a run with nothing to do must not pass for a success against the wrong server. */
  public void checkIfMoved() {
    if (ownership.hasMoved()) {
      known();
    }
  }

  private Known known() {
    if (known == null) {
      TableSettings settings = workspace.settings();
      Optional<TableDescription> table = describe();
      ownership.check(table, claim);

      TableSchema schema =
          table
              .map(found -> TableSchema.ofExisting(settings, found, claim != ClaimPolicy.NONE))
              .orElseGet(() -> TableSchema.ofNew(settings, ledger.binding()));

      if (claim == ClaimPolicy.USUAL) {
        RouteRequirements.check(workspace, table, schema.layout());
      }
      if (!isOffline()) {
        schema.layout().checkServer(session());
      }
      known =
          new Known(
              table, schema, isOffline() ? ServerTraits.LOCAL : ServerTraits.of(session()), false);
    }
    return known;
  }

  public Optional<TableDescription> describe(TableName table) {
    return workspace.connector().isKnownEmpty() ? Optional.empty() : catalog().describe(table);
  }

  private Optional<TableDescription> describe() {
    return describe(workspace.settings().name());
  }

  /** Returns whether this is a local Hive that has never run, and must not be started. */
  public boolean isOffline() {
    return !startsLocalHive && workspace.connector().isKnownEmpty();
  }
}
