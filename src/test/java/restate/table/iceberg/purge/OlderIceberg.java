package restate.table.iceberg.purge;

import com.google.common.util.concurrent.MoreExecutors;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.io.FileIO;

/** Does what Iceberg up to 1.9 does, with a class that is now used only where that is safe. */
final class OlderIceberg {
  private static final String CLEANUP = "org.apache.iceberg.IncrementalFileCleanup";

  private OlderIceberg() {}

  /** Expires all snapshots but the current one, in a table that has no tag or branch. */
  static void expireSnapshots(Table table) {
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata before = operations.current();
    table
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(CleanupLevel.NONE)
        .commit();
    ExecutorService here = MoreExecutors.newDirectExecutorService();
    Consumer<String> deletion = table.io()::deleteFile;
    Object cleanup =
        DynConstructors.builder()
            .hiddenImpl(
                CLEANUP, FileIO.class, ExecutorService.class, ExecutorService.class, Consumer.class)
            .build()
            .newInstance(table.io(), here, here, deletion);
    DynMethods.builder("cleanFiles")
        .hiddenImpl(CLEANUP, TableMetadata.class, TableMetadata.class, CleanupLevel.class)
        .build(cleanup)
        .invoke(before, operations.refresh(), CleanupLevel.ALL);
  }
}
