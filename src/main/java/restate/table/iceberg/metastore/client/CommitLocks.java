package restate.table.iceberg.metastore.client;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.reflect.Reflection;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchLockException;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a killed or frozen run's lock in the metastore from holding up the next run, and keeps that
 * run from committing once its lock is gone.
 *
 * <p>Iceberg takes the lock, compares the table's metadata with the commit's base, and then alters
 * the table. Here a lock of restate's that stays in the way is removed, while those of other
 * engines are waited for. In return, each commit renews its lock just before it alters the table,
 * and has the metastore compare the base once more as it does. Hive 3.1 ignores that last request.
 */
final class CommitLocks {
  static final String ALTER_TABLE = "alter_table_with_environmentContext";

  /** Starts the host's name in each lock of restate's, as SHOW LOCKS lists it. */
  private static final String MARK = "restate@";

  /** A sound commit holds its lock for three calls to the metastore. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Hive 4 cannot compare on Derby, whose column is a CLOB, or if its direct SQL is off. */
  private static final Pattern FAILED_COMPARISON =
      Pattern.compile("and \"PARAM_VALUE\" ?=|Cannot update parameter");

  /** Notes that in the table's parameters, since the metastore takes 20 seconds to give up. */
  private static final String CANNOT_COMPARE = "restate.metastore-cannot-compare";

  private final IMetaStoreClient client;
  private volatile @Nullable Requested own;

  /** The lock of the commit that is under way. */
  private record Requested(long id, LockComponent table, Stopwatch age) {}

  private CommitLocks(IMetaStoreClient client) {
    this.client = client;
  }

  /** Returns the client for Iceberg to commit through, to one table at a time. */
  static IMetaStoreClient around(IMetaStoreClient client) {
    CommitLocks locks = new CommitLocks(client);
    return Reflection.newProxy(
        IMetaStoreClient.class, (proxy, method, arguments) -> locks.call(method, arguments));
  }

  private @Nullable Object call(Method method, Object[] arguments) throws TException {
    switch (method.getName()) {
      case "lock" -> {
        return lock((LockRequest) arguments[0]);
      }
      case "checkLock" -> removeStaleLocks();
      case "unlock" -> own = null;
      case ALTER_TABLE -> {
        alter((Table) arguments[2], (EnvironmentContext) arguments[3]);
        return null;
      }
      default -> {}
    }
    return MetastoreConnection.invoke(client, method, arguments);
  }

  private LockResponse lock(LockRequest request) throws TException {
    LockRequest marked = request.deepCopy();
    marked.setHostname(MARK + request.getHostname());
    LockResponse response = client.lock(marked);
    own =
        new Requested(
            response.getLockid(), request.getComponent().get(0), Stopwatch.createStarted());
    return response;
  }

  /** A lock with a lower id was there when this one was requested. */
  private void removeStaleLocks() throws TException {
    Requested waiting = own;
    if (waiting == null || waiting.age().elapsed().compareTo(PATIENCE) < 0) {
      return;
    }
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname(waiting.table().getDbname());
    request.setTablename(waiting.table().getTablename());
    for (ShowLocksResponseElement lock : client.showLocks(request).getLocks()) {
      if (lock.getLockid() < waiting.id() && lock.getHostname().startsWith(MARK)) {
        try {
          client.unlock(lock.getLockid());
        } catch (NoSuchLockException e) {
          LoggerFactory.getLogger(CommitLocks.class).debug("{} is gone by now", lock, e);
        }
      }
    }
  }

  /** Without a lock, Iceberg has itself asked for the comparison, and cannot do without it. */
  private void alter(Table table, EnvironmentContext context) throws TException {
    Requested held = own;
    if (held != null && !table.getParameters().containsKey(CANNOT_COMPARE)) {
      try {
        renew(held);
        send(table, expectingBase(table, context));
        return;
      } catch (MetaException e) {
        if (!FAILED_COMPARISON.matcher(Strings.nullToEmpty(e.getMessage())).find()) {
          throw e;
        }
        LoggerFactory.getLogger(CommitLocks.class).debug("The metastore cannot compare", e);
        table.putToParameters(CANNOT_COMPARE, "true");
      }
    }
    if (held != null) {
      renew(held);
    }
    send(table, context);
  }

  @SuppressWarnings("deprecation") // Hive 3.1 has no other.
  private void send(Table table, EnvironmentContext context) throws TException {
    client.alter_table_with_environmentContext(
        table.getDbName(), table.getTableName(), table, context);
  }

  private void renew(Requested held) {
    try {
      client.heartbeat(0, held.id());
    } catch (TException | RuntimeException e) {
      throw new CommitFailedException(e, "The table's lock in the metastore is lost");
    }
  }

  private static EnvironmentContext expectingBase(Table table, EnvironmentContext context) {
    Map<String, String> properties = new HashMap<>(context.getProperties());
    String base =
        table.getParameters().get(BaseMetastoreTableOperations.PREVIOUS_METADATA_LOCATION_PROP);
    if (base != null) {
      properties.put("expected_parameter_key", BaseMetastoreTableOperations.METADATA_LOCATION_PROP);
      properties.put("expected_parameter_value", base);
    }
    return new EnvironmentContext(properties);
  }
}
