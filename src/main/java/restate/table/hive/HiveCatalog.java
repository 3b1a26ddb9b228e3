package restate.table.hive;

import java.util.Optional;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.model.LayoutName;
import restate.model.TableName;
import restate.sql.ResultSink;
import restate.storage.Storage;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableCatalog;
import restate.table.TablePlan;
import restate.table.TableSurvey;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.Connector;
import restate.table.hive.client.HiveSession;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.RouteRequirements;
import restate.table.hive.core.TableCreation;
import restate.table.hive.load.DirectRouteProbe;
import restate.table.hive.sql.HiveSurvey;

/** The tables of one HiveServer2. */
public record HiveCatalog(Connector connector) implements TableCatalog {
  @Override
  public EventTable open(TableAccess access) {
    return new HiveEventTable(new HiveTable(access, connector));
  }

  @Override
  public String kind() {
    return "hive";
  }

  @Override
  public Optional<String> server() {
    return connector.server();
  }

  @Override
  public <R> Optional<R> survey(TableName name, Function<TableSurvey, R> work) {
    if (connector.isKnownEmpty()) {
      return Optional.empty();
    }
    try (HiveSession session = connector.connectForQuery()) {
      return new Catalog(session)
          .describe(name)
          .map(found -> work.apply(new HiveSurvey(session, name, found)));
    }
  }

  @Override
  public Optional<String> whyNotDirect(TableName name, Storage storage) {
    // A local Hive that has never run has no tables, and will keep them on this machine's disk.
    if (connector.isKnownEmpty()) {
      return Optional.empty();
    }
    try (HiveSession session = connector.withoutRetries().connectForQuery()) {
      return new DirectRouteProbe(storage, session, name).objection(Optional.empty());
    } catch (Failure e) {
      Pause.checkInterrupted();
      LoggerFactory.getLogger(HiveCatalog.class).debug("The direct route was not tried", e);
      return Optional.of("Hive could not be asked; see restate doctor");
    }
  }

  @Override
  public void check(TablePlan plan) {
    TableSettings settings = plan.settings();
    LayoutName layout = plan.layout();
    if (plan.isNew()) {
      plan.check(() -> TableCreation.checkFormat(layout, settings.storedAs()), "stored-as");
      plan.check(
          () -> TableCreation.checkFolder(layout, settings.location().map(Address::uri)),
          "location");
    }
    // An existing table has a format of its own, and only its layout is known.
    if (plan.isNew() || layout == LayoutName.ACID) {
      plan.check(() -> RouteRequirements.check(settings, Optional.empty(), layout), "route");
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
