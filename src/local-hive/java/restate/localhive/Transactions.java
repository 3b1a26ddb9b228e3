package restate.localhive;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.AbortTxnsRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.TxnInfo;
import org.apache.hadoop.hive.metastore.api.TxnState;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.hadoop.hive.metastore.txn.TxnStore;
import org.apache.hadoop.hive.metastore.txn.TxnUtils;
import org.apache.hadoop.hive.metastore.txn.service.AcidHouseKeeperService;
import org.apache.thrift.TException;

/**
 * Does the transaction and lock housekeeping that a metastore embedded in HiveServer2 leaves
 * undone.
 */
final class Transactions {
  private Transactions() {}

  /**
   * Aborts the transactions and frees the locks of a killed server, which would block an INSERT.
   */
  static void abortAll(HiveConf conf) throws TException {
    TxnStore store = TxnUtils.getTxnStore(conf);
    List<Long> open =
        store.getOpenTxnsInfo().getOpen_txns().stream()
            .filter(transaction -> transaction.getState() == TxnState.OPEN)
            .map(TxnInfo::getId)
            .toList();
    if (!open.isEmpty()) {
      // The metastore sorts the list in place.
      store.abortTxns(new AbortTxnsRequest(new ArrayList<>(open)));
    }
    Set<Long> locks = new HashSet<>();
    for (ShowLocksResponseElement lock : store.showLocks(new ShowLocksRequest()).getLocks()) {
      if (locks.add(lock.getLockid())) {
        store.unlock(new UnlockRequest(lock.getLockid()));
      }
    }
  }

  /** Starts the housekeeper, without which a lock whose owner has gone never expires. */
  @SuppressWarnings("FutureReturnValueIgnored") // It logs its own failures, and never ends.
  static void startHousekeeping(HiveConf conf) {
    AcidHouseKeeperService housekeeper = new AcidHouseKeeperService();
    housekeeper.setConf(conf);
    Executors.newSingleThreadScheduledExecutor()
        .scheduleWithFixedDelay(housekeeper, 1, 1, TimeUnit.MINUTES);
  }
}
