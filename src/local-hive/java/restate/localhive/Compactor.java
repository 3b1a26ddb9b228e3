package restate.localhive;

import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ShowCompactRequest;
import org.apache.hadoop.hive.metastore.txn.TxnStore;
import org.apache.hadoop.hive.metastore.txn.TxnUtils;
import org.apache.hadoop.hive.ql.txn.compactor.Cleaner;
import org.apache.hadoop.hive.ql.txn.compactor.CompactorThread;

/**
 * Does the parts of compaction that HiveServer2, which runs only the worker, leaves to a standalone
 * metastore.
 */
final class Compactor {
  private static final Set<String> UNDER_WAY =
      Set.of(TxnStore.INITIATED_RESPONSE, TxnStore.WORKING_RESPONSE, TxnStore.CLEANING_RESPONSE);

  private Compactor() {}

  /** Requeues the compactions that a killed worker had begun. Call it before the worker starts. */
  static void requeue(HiveConf conf) throws MetaException {
    TxnUtils.getTxnStore(conf).revokeTimedoutWorkers(0);
  }

  /** Starts the cleaner, without which the files that a compaction has merged are never removed. */
  static void startCleaner(HiveConf conf) throws Exception {
    CompactorThread.initializeAndStartThread(new Cleaner(), conf);
  }

  static boolean isBusy(HiveConf conf) throws MetaException {
    return TxnUtils.getTxnStore(conf).showCompact(new ShowCompactRequest()).getCompacts().stream()
        .anyMatch(compaction -> UNDER_WAY.contains(compaction.getState()));
  }
}
