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

/** The table in Hive. It connects on first use, and checks which ledger owns the table. */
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
    /** Only read the table, as it is. */
    NONE,
    /** Claim the table only if neither it nor the ledger has been claimed before. */
    USUAL,
    /** Also claim the table if its ledger was in this state folder and is gone. */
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

  /** Avoids starting a local Hive that has never run, and assumes that it has no tables. */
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

  /** Returns the read spec with which new files are read. */
  public ReadSpec readSpec() {
    if (readSpec == null) {
      readSpec = known().schema().readSpec().continuing(ledger.readSpecs().toList());
    }
    return readSpec;
  }

  public TableSql sql() {
    return new TableSql(
        workspace.settings().name(), shape(), layout(), known().schema().periodColumn(), "");
  }

  /** Returns the table's SQL without the columns that the next load would append or widen. */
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

  /** Returns Hive's current row counts, for every period or for those in a range. */
  public TableRowCounts countRows(Optional<PeriodRange> range) {
    return new TableRowCounts(this::queries, sql(), exists(), range);
  }

  /** Returns Hive's description of the table, or empty if the table does not exist. */
  public Optional<TableDescription> description() {
    return known().description();
  }

  /** Returns the statement that stores this retention cut-off in the table, unless it is there. */
  public Optional<String> cutoffStatement(@Nullable EventHour cutoff) {
    return Optional.ofNullable(cutoff)
        .filter(
            hour ->
                !description()
                    .flatMap(table -> table.cutoff(shape().grain()))
                    .equals(Optional.of(hour)))
        .map(hour -> sql().setProperties(Map.of(TableDescription.CUTOFF, hour.digits())));
  }

  /** Returns the statements that empty these partitions, if a drop would leave their files. */
  public List<String> emptyingStatements(Set<Partition> partitions, StagingTable staging) {
    return keepsDroppedFiles() ? sql().empty(partitions, staging) : List.of();
  }

  /** Returns the partitions of one period, or of all periods. */
  public SortedSet<Partition> partitions(Optional<ProcessTime> period) {
    return exists() ? queries().partitions(sql(), period) : new TreeSet<>();
  }

  /** Returns the statements that create the table, or give it this ledger and the new columns. */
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
    // The compaction's copy would no longer fit, and a take-over would trust incomplete counts.
    if (exists()
        && (!statements.isEmpty() || claim == ClaimPolicy.TAKE_OVER)
        && ledger.maintenance().unfinished(Entry.CompactionIntent.class).isPresent()) {
      throw new Failure(
          ErrorCode.HIVE_FAILED,
          "The table cannot be altered or taken over while a compaction is unfinished.\nMend what stops that, then: restate compact");
    }
    if (!statements.isEmpty()) {
      // A first run with another state folder, and so another lock, may have claimed it meanwhile.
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
    if (!hasPosition() && new TableFolder(run, this).separate(workspace.settings().name())) {
      known = known().asClaimed(describe());
    }
    ownership.bind(shape().grain(), layout().name());
  }

  /** Fails if the table belongs to another ledger, or has changes that this ledger lacks. */
  void checkLedger() {
    if (ledger.binding().isPresent()) {
      known();
    }
  }

  /**
   * Returns the position of the table's last change, if this ledger lacks that entry. Only a
   * take-over gets this far with such a ledger.
   */
  public Optional<LedgerPosition> lostPosition() {
    return ownership.lostPosition(description());
  }

  /** Returns whether the table has a position. Only releases after 0.1.0 set one. */
  public boolean hasPosition() {
    return description().flatMap(TableDescription::position).isPresent();
  }

  public Failure olderThanTable(String evidence) {
    return ownership.olderThanTable(evidence);
  }

  /** Fails if the configured route cannot serve this table or these folders. */
  public void checkRoute() {
    RouteRequirements.check(workspace.settings(), known().description(), layout());
  }

  /** Returns the statement that creates the table's database, if that is missing. */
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

  /** Returns the table's folder, or empty if the table does not exist. */
  public Optional<String> location() {
    return known().description().map(TableDescription::location).filter(uri -> !uri.isEmpty());
  }

  Map<String, String> properties() {
    return known().description().map(TableDescription::properties).orElse(Map.of());
  }

  public boolean keepsDroppedFiles() {
    return known().description().filter(t -> t.keepsDroppedFiles(traits().purges())).isPresent();
  }

  /** Checks the table if the server's address changed, so an idle run fails on a wrong server. */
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
        RouteRequirements.check(workspace.settings(), table, schema.layout());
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
