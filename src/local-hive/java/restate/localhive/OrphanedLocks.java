package restate.localhive;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.AbortTxnsRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.hadoop.hive.metastore.txn.TxnStore;
import org.apache.hadoop.hive.metastore.txn.TxnUtils;
import org.apache.hive.service.cli.operation.OperationManager;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees the locks of statements that the server no longer has. Hive cancels a killed client's
 * statement by interrupting its thread. If that thread is inside Derby, Derby drops the connection,
 * the rollback fails, and the locks would stay for the five minutes of {@code hive.txn.timeout}.
 */
final class OrphanedLocks implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanedLocks.class);
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  /** How many checks a cancelled statement is given to finish moving files and free its locks. */
  private static final int PATIENCE = 3;

  /** A statement's locks carry its query id. Those of the compactor do not. */
  private static final Pattern QUERY_ID = Pattern.compile(".*_[0-9]{14}_[0-9a-f-]{36}");

  private final HiveConf conf;
  private final OperationManager statements;
  private Map<Long, Integer> looksByLock = Map.of();

  private OrphanedLocks(HiveConf conf, OperationManager statements) {
    this.conf = conf;
    this.statements = statements;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It logs its own failures, and never ends.
  static void watch(HiveConf conf, OperationManager statements) {
    Executors.newSingleThreadScheduledExecutor()
        .scheduleWithFixedDelay(
            new OrphanedLocks(conf, statements), 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void run() {
    try {
      TxnStore store = TxnUtils.getTxnStore(conf);
      Map<Long, Integer> looks = new HashMap<>();
      for (ShowLocksResponseElement lock : store.showLocks(new ShowLocksRequest()).getLocks()) {
        if (isOrphan(lock) && !looks.containsKey(lock.getLockid())) {
          int look = looksByLock.getOrDefault(lock.getLockid(), 0) + 1;
          looks.put(lock.getLockid(), look);
          if (look > PATIENCE) {
            free(lock, store);
          }
        }
      }
      looksByLock = looks;
    } catch (TException | RuntimeException e) {
      LOG.warn("Cannot free the locks of statements that are gone", e);
    }
  }

  private boolean isOrphan(ShowLocksResponseElement lock) {
    String owner = String.valueOf(lock.getAgentInfo());
    return QUERY_ID.matcher(owner).matches() && statements.getOperationByQueryId(owner) == null;
  }

  private static void free(ShowLocksResponseElement lock, TxnStore store) throws TException {
    LOG.warn("Freeing the locks of {}, which is gone", lock.getAgentInfo());
    if (lock.getTxnid() > 0) {
      store.abortTxns(new AbortTxnsRequest(new ArrayList<>(List.of(lock.getTxnid()))));
    } else {
      store.unlock(new UnlockRequest(lock.getLockid()));
    }
  }
}
