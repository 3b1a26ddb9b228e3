package restate.table.hive;

import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.RowShape;
import restate.model.TableName;
import restate.sql.ResultSink;
import restate.storage.Storage;
import restate.table.EventTable;
import restate.table.StoredTable;
import restate.table.TableAccess;
import restate.table.TableCatalog;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.Connector;
import restate.table.hive.client.HiveSession;
import restate.table.hive.core.HiveTable;
import restate.table.hive.load.DirectRouteProbe;
import restate.table.hive.sql.TableQueries;
import restate.table.hive.sql.TableSql;

/** The tables of one HiveServer2. */
public record HiveCatalog(Connector connector) implements TableCatalog {
  @Override
  public EventTable open(TableAccess access) {
    return new HiveEventTable(new HiveTable(access, connector));
  }

  @Override
  public Optional<String> server() {
    return connector.server();
  }

  @Override
  public Optional<StoredTable> describe(TableName name) {
    if (connector.isKnownEmpty()) {
      return Optional.empty();
    }
    try (HiveSession session = connector.connectForQuery()) {
      return new Catalog(session).describe(name).map(StoredTable.class::cast);
    }
  }

  @Override
  public List<String> periodsOf(TableName name, RowShape shape) {
    try (HiveSession session = connector.connectForQuery()) {
      TableSql sql = TableSql.of(name, shape, new Catalog(session).describe(name).orElseThrow());
      TableQueries queries = new TableQueries(session);
      return sql.layout().isPartitionedByPeriod()
          ? queries.partitions(sql, Optional.empty()).stream().map(Partition::period).toList()
          : queries.countAll(sql, Optional.empty()).keySet().stream()
              .map(PeriodHour::period)
              .toList();
    }
  }

  @Override
  public Optional<String> whyNotDirect(TableName name, Storage storage) {
    // A local Hive that has never run has no tables, and will keep them on this machine's disk.
    if (connector.isKnownEmpty()) {
      return Optional.empty();
    }
    try (HiveSession session = connector.withoutRetries().connectForQuery()) {
      return new DirectRouteProbe(storage, session, name).objection();
    } catch (Failure e) {
      Pause.checkInterrupted();
      LoggerFactory.getLogger(HiveCatalog.class).debug("The direct route was not tried", e);
      return Optional.of("Hive could not be asked; see restate doctor");
    }
  }

  @Override
  public void query(String sql, ResultSink sink) {
    try (HiveSession session = connector.connectForQuery()) {
      session.stream(sql.strip().replaceFirst("[;\\s]+$", ""), sink);
    } catch (Failure e) {
      // SQLSTATE class 42 is a syntax error, an unknown name or a missing privilege: nothing ran.
      if (HiveSession.serverError(e)
          .filter(error -> error.sqlState().startsWith("42"))
          .isPresent()) {
        throw new Failure(ErrorCode.BAD_SQL, e.getMessage(), e);
      }
      throw e;
    }
  }

  @Override
  public void cancel() {
    connector.cancel();
  }
}
