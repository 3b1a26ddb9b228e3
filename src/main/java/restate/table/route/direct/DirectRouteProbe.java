package restate.table.route.direct;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import restate.config.Address;
import restate.error.Failure;
import restate.error.Pause;
import restate.hive.Catalog;
import restate.hive.HiveSession;
import restate.hive.Quoting;
import restate.hive.TableDescription;
import restate.hive.Template;
import restate.model.TableName;
import restate.storage.Location;
import restate.storage.Storage;
import restate.storage.Workers;
import restate.table.HiddenFolders;
import restate.table.StagingTable;

/**
 * Tries whether the {@code direct} route can load a table. It changes no table, and leaves no file.
 */
public record DirectRouteProbe(Storage storage, HiveSession session, TableName table) {
  /** Hadoop would try an address that does not answer for a quarter of an hour. */
  private static final Duration LIMIT = Duration.ofSeconds(20);

  /** Returns why the route would not work, or empty if it would. */
  public Optional<String> objection() {
    Catalog catalog = new Catalog(session);
    Optional<TableDescription> existing = catalog.describe(table);
    Optional<String> unfit = existing.flatMap(TableDescription::whyNotDirect);
    Optional<String> parent =
        existing.map(TableDescription::location).or(() -> catalog.databaseLocation(table));
    if (unfit.isPresent() || parent.isEmpty()) {
      return unfit.or(() -> Optional.of("its database does not exist yet"));
    }
    String name = "restate_probe_" + UUID.randomUUID().toString().substring(0, 8);
    try {
      return tryFolder(
          new TableName(table.database(), name),
          parent.get() + "/_" + name + HiddenFolders.READ_ANYWAY);
    } catch (Failure e) {
      Pause.checkInterrupted();
      return Optional.of(e.getMessage().lines().findFirst().orElse("").replaceFirst("\\.$", ""));
    }
  }

  /**
   * The server creates a folder, restate writes a file in it, and the server must see that file.
   */
  private Optional<String> tryFolder(TableName name, String uri) {
    session.execute(
        Template.named("direct/create-probe")
            .with("probe", Quoting.name(name))
            .with("location", Quoting.literal(uri))
            .render());
    Optional<Location> written = Optional.empty();
    try {
      written = withinLimit(uri);
      return written
              .filter(folder -> new StagingTable(name, List.of(), folder).serverSees(session, 1, 1))
              .isPresent()
          ? Optional.empty()
          : Optional.of(
              "restate and the server do not share " + uri.substring(0, uri.lastIndexOf('/')));
    } finally {
      session.execute(Catalog.dropStatement(name));
      written.ifPresent(Location::deleteQuietly);
    }
  }

  private Optional<Location> withinLimit(String uri) {
    Executor daemon =
        task -> new ThreadFactoryBuilder().setDaemon(true).build().newThread(task).start();
    return Workers.await(
        CompletableFuture.supplyAsync(() -> write(uri), daemon)
            .completeOnTimeout(Optional.empty(), LIMIT.toSeconds(), TimeUnit.SECONDS));
  }

  private Optional<Location> write(String uri) {
    return Optional.of(storage.open(Address.ofUri(uri)))
        .filter(folder -> folder.exists() && folder.child("probe").create(new byte[1]));
  }
}
