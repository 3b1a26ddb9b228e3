package restate.command.init;

import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Pause;
import restate.hive.Connector;
import restate.hive.HiveSession;
import restate.model.TableName;
import restate.storage.Storage;
import restate.table.route.direct.DirectRouteProbe;

/**
 * Chooses the {@code direct} route where the check that {@code doctor} makes shows that it works.
 */
public record RouteChoice(Storage storage, Connector connector) {
  void writeTo(ConfigurationDraft draft, TableName table) {
    objection(table)
        .ifPresentOrElse(
            why ->
                draft.offer(
                    "route: direct",
                    "is faster, but " + why.replaceFirst("(?s)\\. .*", "; see restate doctor")),
            () -> draft.set("route", "direct", "the fastest; acid or Parquet tables need staged"));
  }

  private Optional<String> objection(TableName table) {
    // A local Hive that has never run has no tables, and will keep them on this machine's disk.
    if (connector.isKnownEmpty()) {
      return Optional.empty();
    }
    try (HiveSession session = connector.connectForQuery()) {
      return new DirectRouteProbe(storage, session, table).objection();
    } catch (Failure e) {
      Pause.checkInterrupted();
      LoggerFactory.getLogger(RouteChoice.class).debug("The direct route was not tried", e);
      return Optional.of("Hive could not be asked; see restate doctor");
    }
  }
}
