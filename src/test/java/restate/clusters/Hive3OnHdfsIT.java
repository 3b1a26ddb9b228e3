package restate.clusters;

import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestPipeline;

/** The features beyond loading, on a Hive 3 that has transactions, with all folders on HDFS. */
@Tag("clusters")
class Hive3OnHdfsIT {
  private static Hdfs hdfs;
  private static Hive3 hive;

  @BeforeAll
  static void start() {
    hdfs = new Hdfs(Map.of());
    hive =
        new Hive3(
            Map.of(
                "user.timezone",
                "UTC",
                "hive.support.concurrency",
                "true",
                "hive.txn.manager",
                "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
                // This makes the metastore create the tables for transactions.
                "hive.in.tez.test",
                "true",
                "hive.auto.convert.join",
                "false"));
  }

  @AfterAll
  static void stop() {
    hive.close();
    hdfs.close();
  }

  /** Hive 3 compacts an acid table only in a standalone metastore, which is not started here. */
  @ParameterizedTest
  @ValueSource(strings = {"route: direct", "layout: acid"})
  void rollupsDeltaCompactionAndExpiryWork(String way) {
    RemoteSite site = RemoteSite.in(hdfs.superuser, TestPipeline.on(hive.url)).withWarehouse();
    site.configure(way + site.everyFeature()).useEveryFeature(way, !way.contains("acid"));
  }
}
