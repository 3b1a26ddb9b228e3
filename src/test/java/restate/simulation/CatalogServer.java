package restate.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import restate.storage.Storage;

/** The server of an Iceberg catalog. Whoever uses it directly meets no fault. */
final class CatalogServer extends PointerCatalog {
  private static final int MOST_DELAY = 120_000;

  private final Scheduler scheduler;
  private final BiConsumer<TableIdentifier, TableMetadata> afterCommit;
  private final Map<TableIdentifier, String> locations = new HashMap<>();
  private final List<Late> onTheirWay = new ArrayList<>();
  private long calls;
  private int outages;

  /** A request that arrives just before the call of this number, if its time has not come first. */
  private record Late(long call, Runnable request) {}

  CatalogServer(
      Scheduler scheduler,
      Storage storage,
      BiConsumer<TableIdentifier, TableMetadata> afterCommit) {
    super(storage);
    this.scheduler = scheduler;
    this.afterCommit = afterCommit;
  }

  @Override
  Optional<String> locationOf(TableIdentifier table) {
    return Optional.ofNullable(locations.get(table));
  }

  @Override
  void commit(
      TableIdentifier table,
      @Nullable TableMetadata base,
      TableMetadata next,
      Supplier<String> file) {
    String old = base == null ? null : base.metadataFileLocation();
    if (!Objects.equals(locations.get(table), old)) {
      throw new CommitFailedException("The metadata of %s has changed", table);
    }
    String location = file.get();
    locations.put(table, location);
    afterCommit.accept(table, read(location));
  }

  /** Answers no call for a while. */
  void goDown(int millis) {
    scheduler.log("the catalog is down for " + millis + " ms");
    outages++;
    scheduler.after(millis, () -> outages--);
  }

  /** Notes a client's call, and returns false if the server is down. */
  boolean takesCall() {
    calls++;
    List.copyOf(onTheirWay).stream().filter(late -> late.call() <= calls).forEach(this::deliver);
    return outages == 0;
  }

  /** Most late requests arrive among the next calls, where they can do the most harm. */
  void deliverLater(Runnable request) {
    Random random = scheduler.random();
    Late late = new Late(calls + 1 + random.nextInt(random.nextBoolean() ? 12 : 60), request);
    onTheirWay.add(late);
    scheduler.after(
        random.nextInt(4) == 0 ? random.nextInt(MOST_DELAY) : MOST_DELAY, () -> deliver(late));
  }

  private void deliver(Late late) {
    if (onTheirWay.remove(late)) {
      try {
        late.request().run();
      } catch (CommitFailedException | AlreadyExistsException e) {
        scheduler.log("a late request is turned down");
      }
    }
  }
}
