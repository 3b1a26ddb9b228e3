package restate.table.hive.load;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import restate.config.Address;
import restate.error.Failure;
import restate.error.MissingRight;
import restate.error.Pause;
import restate.model.TableName;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Storage;
import restate.storage.Workers;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.TableDescription;
import restate.table.hive.sql.FolderProbe;
import restate.table.hive.sql.StagingTable;

/**
 * Tries whether the {@code direct} route can load a table. It changes no table, and leaves no file.
 */
public record DirectRouteProbe(Storage storage, HiveSession session, TableName table) {
  /** Hadoop would try an address that does not answer for a quarter of an hour. */
  private static final Duration LIMIT = Duration.ofSeconds(20);

  /**
   * Returns why the route would not work, or empty if it would. A new table may have a location.
   */
  public Optional<String> objection(Optional<String> location) {
    Catalog catalog = new Catalog(session);
    Optional<TableDescription> existing = catalog.describe(table);
    Optional<String> unfit = existing.flatMap(TableDescription::whyNotDirect);
    Optional<String> parent =
        existing
            .map(TableDescription::location)
            .or(() -> location)
            .or(() -> catalog.databaseLocation(table));
    if (unfit.isPresent() || parent.isEmpty()) {
      return unfit.or(() -> Optional.of("its database does not exist yet"));
    }
    try {
      return new FolderProbe(session, table).within(parent.get(), this::tryFolder);
    } catch (Failure e) {
      Pause.checkInterrupted();
      String firstLine = e.getMessage().lines().findFirst().orElse("").replaceFirst("\\.$", "");
      return Optional.of(
          MissingRight.in(e).map(right -> lacking(right, parent.get())).orElse(firstLine));
    }
  }

  /** The probe's folder is gone by now, so the right is needed on what the parent passes on. */
  private static String lacking(MissingRight right, String parent) {
    String path = Address.ofUri(parent).path();
    boolean below = right.path().startsWith(path + "/");
    MissingRight needed = below ? new MissingRight(right.user(), "WRITE", path, true) : right;
    return "restate and the server cannot both write in " + parent + ". " + needed.advice();
  }

  /**
   * restate writes a file in the server's folder, and the server must see it and write beside it.
   */
  private Optional<String> tryFolder(TableName name, String uri) {
    Optional<Location> written = withinLimit(uri);
    try {
      if (written
          .filter(folder -> new StagingTable(name, List.of(), folder).serverSees(session, 1, 1))
          .isEmpty()) {
        return Optional.of(
            "restate and the server do not share " + uri.substring(0, uri.lastIndexOf('/')));
      }
      Location own = written.get().child("placed");
      own.makeFolder();
      if (FolderRights.haveTwoOwners(own, written.get())) {
        FolderRights.copyFrom(written.get(), Folders.tree(own));
        new FolderProbe(session, table).checkServerMayWriteIn(own.uri());
      }
      return Optional.empty();
    } finally {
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
