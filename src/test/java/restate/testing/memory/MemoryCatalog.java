package restate.testing.memory;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.Column;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.TableName;
import restate.sql.ResultSink;
import restate.storage.Login;
import restate.storage.Storage;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableCatalog;
import restate.table.TableKind;
import restate.table.TableSurvey;

/** Tables in memory. It is its own kind of table, which serves every configuration. */
public final class MemoryCatalog implements TableKind, TableCatalog {
  private final Map<TableName, MemoryData> tables = new ConcurrentHashMap<>();
  private boolean reachable = true;
  private boolean appends = true;
  private volatile boolean answersQueries = true;

  /** Returns one that fails at once, as a server that is down does after all retries. */
  public static MemoryCatalog unreachable() {
    MemoryCatalog catalog = new MemoryCatalog();
    catalog.reachable = false;
    return catalog;
  }

  /** Returns one whose tables, like those that Hive writes, replace a period for each straggler. */
  public static MemoryCatalog rewritingOnly() {
    MemoryCatalog catalog = new MemoryCatalog();
    catalog.appends = false;
    return catalog;
  }

  boolean appends() {
    return appends;
  }

  /** Leaves {@code restate query} to the default of a catalog, so a test can read no rows. */
  public void refuseQueries() {
    answersQueries = false;
  }

  /** Returns the tables, which the caller may drop. */
  public Map<TableName, MemoryData> tables() {
    return tables;
  }

  /** Creates a table with the partitioned layout. */
  @CanIgnoreReturnValue
  public MemoryData create(TableName name, List<Column> columns, Grain grain) {
    MemoryData table = new MemoryData(columns, PartitionKeys.of(grain));
    checkState(tables.putIfAbsent(name, table) == null, "%s exists", name);
    return table;
  }

  @Override
  public boolean serves(Configuration configuration) {
    return true;
  }

  @Override
  public TableCatalog catalog(Configuration configuration, Login login) {
    return this;
  }

  @Override
  public EventTable open(TableAccess access) {
    return new MemoryTable(new MemoryDefinition(access, this));
  }

  @Override
  public String kind() {
    return "memory";
  }

  @Override
  public Optional<String> server() {
    return Optional.of("memory");
  }

  @Override
  public <R> Optional<R> survey(TableName name, Function<TableSurvey, R> work) {
    if (!reachable) {
      throw new Failure(ErrorCode.HIVE_UNREACHABLE, "The catalog is down.");
    }
    return Optional.ofNullable(tables.get(name)).map(MemorySurvey::new).map(work);
  }

  @Override
  public Optional<String> whyNotDirect(TableName name, Storage storage) {
    return Optional.empty();
  }

  /** Answers a SELECT, so that a test reads this table as it would one in Hive. */
  @Override
  public void query(String sql, ResultSink sink) {
    if (answersQueries) {
      SelectRunner.run(tables, sql, sink);
    } else {
      TableCatalog.super.query(sql, sink);
    }
  }
}
