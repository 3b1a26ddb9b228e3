package restate.simulation;

import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.jspecify.annotations.Nullable;
import restate.storage.Storage;

/**
 * The network between one process and a {@link CatalogServer}. A commit may be refused or lost,
 * lose its answer, arrive twice, or arrive long after the client has given up.
 */
final class UnreliableCatalog extends PointerCatalog {
  private static final Duration ROUND_TRIP = Duration.ofMillis(100);
  private static final Map<Faults.Kind, Fault> PLANNED =
      Map.of(
          Faults.Kind.REFUSAL,
          Fault.REFUSED,
          Faults.Kind.LOST_REPLY,
          Fault.REPLY_LOST,
          Faults.Kind.DELAY,
          Fault.CLIENT_DIES_AND_IT_LANDS_LATE);

  private final CatalogServer server;
  private final Swap swap;
  private final CommitOrder.Client client;
  private final SimulatedProcess process;
  private final Random random;
  private final Sabotage sabotage;

  /** How a catalog decides whether a commit still fits. */
  enum Swap {
    /** The table must have the very metadata on which the commit is based. */
    LOCATION,
    /** The changes are applied to the newest metadata, if that meets their requirements. */
    REST
  }

  private enum Fault {
    REFUSED,
    REQUEST_LOST,
    REPLY_LOST,
    LANDS_LATE,
    CLIENT_DIES_AND_IT_LANDS_LATE,
    CLIENT_FREEZES_BEFORE_SENDING,
    CLIENT_FREEZES_BEFORE_THE_REPLY,
    /** The client hears of the second one's conflict. */
    ARRIVES_TWICE,
    /** The client hears that the second one was refused, while the first is still on its way. */
    SENT_TWICE_AND_REFUSED
  }

  UnreliableCatalog(
      CatalogServer server,
      Swap swap,
      CommitOrder.Client client,
      Storage storage,
      Random random,
      Sabotage sabotage) {
    super(storage);
    this.server = server;
    this.swap = swap;
    this.client = client;
    this.process = client.process();
    this.random = random;
    this.sabotage = sabotage;
  }

  @Override
  Optional<String> locationOf(TableIdentifier table) {
    Faults.Kind fault = travel(Faults.Step.ANY);
    if (fault != null && PLANNED.containsKey(fault)) {
      process.log("cannot load " + table);
      throw new ServiceFailureException("The catalog is out of order");
    }
    return server.locationOf(table);
  }

  @Override
  TableMetadata read(String location) {
    TableMetadata metadata = super.read(location);
    if (sabotage != Sabotage.NO_LOOK) {
      return metadata;
    }
    String json = TableMetadataParser.toJson(metadata);
    return TableMetadataParser.fromJson(
        location,
        json.replace(CommitOrder.LAST_COMMIT, "unseen")
            .replaceAll("\"unseen\":\"[^\"]*\"", "\"unseen\":\"\""));
  }

  @Override
  void commit(
      TableIdentifier table,
      @Nullable TableMetadata base,
      TableMetadata next,
      Supplier<String> file) {
    Runnable request = client.send(table, next, request(table, base, next, file));
    Faults.Kind planned = travel(Faults.Step.COMMIT);
    Fault fault = planned == null ? null : PLANNED.get(planned);
    if (fault == null && process.meetsFault(1)) {
      fault = Fault.values()[random.nextInt(Fault.values().length)];
    }
    if (sabotage == Sabotage.NO_FENCE && client.isFencing()) {
      return;
    }
    if (fault == null) {
      request.run();
      return;
    }
    process.log("meets " + fault);
    try {
      actOut(fault, request);
    } catch (CommitStateUnknownException e) {
      if (sabotage == Sabotage.DELETE_WHEN_UNKNOWN && base != null) {
        io().deleteFile(next.currentSnapshot().manifestListLocation());
      }
      throw e;
    }
  }

  private void actOut(Fault fault, Runnable request) {
    switch (fault) {
      case REFUSED -> throw new BadRequestException("The catalog refuses");
      case REQUEST_LOST -> throw noAnswer();
      case REPLY_LOST -> {
        request.run();
        throw noAnswer();
      }
      case LANDS_LATE -> {
        server.deliverLater(request);
        throw noAnswer();
      }
      case CLIENT_DIES_AND_IT_LANDS_LATE -> {
        server.deliverLater(request);
        process.kill();
        process.step();
      }
      case CLIENT_FREEZES_BEFORE_SENDING -> {
        process.freeze();
        request.run();
      }
      case CLIENT_FREEZES_BEFORE_THE_REPLY -> {
        request.run();
        process.freeze();
      }
      case ARRIVES_TWICE -> {
        request.run();
        request.run();
      }
      case SENT_TWICE_AND_REFUSED -> {
        server.deliverLater(request);
        throw new BadRequestException("The catalog refuses");
      }
    }
  }

  private Runnable request(
      TableIdentifier table,
      @Nullable TableMetadata base,
      TableMetadata next,
      Supplier<String> file) {
    if (swap == Swap.LOCATION) {
      String location = file.get();
      return () -> server.commit(table, base, next, () -> location);
    } else if (base == null) {
      return () -> server.newTableOps(table).commit(null, next);
    }
    List<MetadataUpdate> updates =
        sabotage == Sabotage.BARE_PROPERTIES && !client.isFencing() && changesNoFile(next)
            ? next.changes().stream()
                .filter(MetadataUpdate.SetProperties.class::isInstance)
                .toList()
            : next.changes();
    UpdateTableRequest update =
        new UpdateTableRequest(UpdateRequirements.forUpdateTable(base, updates), updates);
    return () -> CatalogHandlers.updateTable(server, table, update);
  }

  private Faults.@Nullable Kind travel(Faults.Step step) {
    Faults.Kind fault = process.step(step);
    process.sleep(ROUND_TRIP);
    if (!server.takesCall()) {
      throw new RESTException(new ConnectException("Connection refused"), "The call failed");
    }
    return fault;
  }

  private static boolean changesNoFile(TableMetadata next) {
    return next.currentSnapshot().summary().keySet().stream()
        .noneMatch(key -> key.matches("(added|deleted)-.*"));
  }

  private static CommitStateUnknownException noAnswer() {
    return new CommitStateUnknownException(new SocketTimeoutException("Read timed out"));
  }
}
