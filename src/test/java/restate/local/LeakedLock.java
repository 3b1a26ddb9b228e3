package restate.local;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.spi.ToolProvider;
import org.apache.hive.jdbc.HiveConnection;
import restate.testing.TestFiles;

/**
 * Leaves a server as a rollback that failed does: with an open transaction that locks a table for a
 * statement which is gone. Killing a client does that only now and then, so code is run in the
 * server.
 */
final class LeakedLock {
  private static final String SOURCE =
      """
      import java.util.List;
      import org.apache.hadoop.hive.metastore.api.*;
      import org.apache.hadoop.hive.metastore.txn.*;

      public class Leak {
        public static String lock(String table) throws Exception {
          var conf = org.apache.hadoop.hive.ql.session.SessionState.get().getConf();
          TxnStore store = TxnUtils.getTxnStore(conf);
          var part = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "default");
          part.setTablename(table);
          part.setOperationType(DataOperationType.NO_TXN);
          var request = new LockRequest(List.of(part), "user", "host");
          request.setTxnid(store.openTxns(new OpenTxnRequest(1, "user", "host")).getTxn_ids().get(0));
          request.setAgentInfo(conf.get("hive.query.id"));
          return store.lock(request).getState().name();
        }
      }
      """;

  private LeakedLock() {}

  static void leave(String url, String table, Path serverJars, Path scratch) throws SQLException {
    Path source = TestFiles.write(scratch.resolve("Leak.java"), SOURCE);
    Path jar = scratch.resolve("leak.jar");
    String classPath =
        TestFiles.files(serverJars).stream()
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    run("javac", "-proc:none", "-cp", classPath, source.toString());
    run("jar", "cf", jar.toString(), "-C", scratch.toString(), "Leak.class");
    try (Connection hive = new HiveConnection(url, new Properties());
        Statement statement = hive.createStatement()) {
      statement.execute("ADD JAR " + jar);
      try (ResultSet state =
          statement.executeQuery("SELECT reflect('Leak', 'lock', '" + table + "')")) {
        assertThat(state.next() ? state.getString(1) : "").isEqualTo("ACQUIRED");
      }
    }
  }

  private static void run(String tool, String... args) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, args))
        .isZero();
  }
}
