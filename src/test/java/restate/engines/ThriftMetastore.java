package restate.engines;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import restate.local.LocalHive;
import restate.local.ServerProcess;
import restate.testing.ChildProcess;
import restate.testing.Ports;
import restate.testing.TestFiles;

/** A Hive metastore that serves Thrift on loopback. */
public final class ThriftMetastore implements AutoCloseable {
  private static final String JAR =
      System.getProperty("restate.install") + "/local-hive/restate-local-hive.jar";

  private final int port = Ports.free();
  private final ChildProcess server;

  /** Serves the tables of a local Hive, which must be stopped. */
  ThriftMetastore(LocalHive hive) {
    this(hive.home(), List.of());
  }

  private ThriftMetastore(Path home, List<String> options) {
    List<String> arguments = new ArrayList<>(ServerProcess.OPENS);
    arguments.addAll(options);
    arguments.addAll(
        List.of(
            "-Dmetastore.thrift.bind.host=127.0.0.1",
            "-cp",
            "conf:" + JAR,
            "org.apache.hadoop.hive.metastore.HiveMetaStore",
            "-p",
            Integer.toString(port)));
    server = Jvm.start(home, arguments);
    server.await("the metastore listens", this::isListening);
  }

  /**
   * Starts one that has no tables, and reads any settings in the folder {@code conf} of its home.
   * It can compare a table's parameters, as on PostgreSQL and MySQL.
   */
  public static ThriftMetastore empty(Path home, String... options) {
    return create(
        home, schema().replaceFirst("(\"TABLE_PARAMS\" .*) CLOB", "$1 VARCHAR(32672)"), options);
  }

  /** Does the same with Hive's own schema for Derby, on which that comparison fails. */
  public static ThriftMetastore withStockSchema(Path home, String... options) {
    return create(home, schema(), options);
  }

  private static String schema() {
    return TestFiles.unchecked(
        () -> {
          try (ZipFile jar = new ZipFile(JAR)) {
            return new String(
                jar.getInputStream(jar.getEntry("hive-schema-4.0.0.derby.sql")).readAllBytes(),
                UTF_8);
          }
        });
  }

  private static ThriftMetastore create(Path home, String schema, String... options) {
    TestFiles.write(home.resolve("schema.sql"), schema);
    String quick = "-Dderby.system.durability=test";
    Jvm.start(
            home,
            List.of(
                quick,
                "-Dij.database=jdbc:derby:metastore;create=true",
                "-cp",
                JAR,
                "org.apache.derby.tools.ij",
                "schema.sql"))
        .end()
        .exits(0);
    List<String> all =
        Lists.newArrayList(
            quick,
            "-Djavax.jdo.option.ConnectionURL=jdbc:derby:metastore",
            "-Dmetastore.warehouse.dir=" + home.resolve("managed"),
            "-Dmetastore.warehouse.external.dir=" + home.resolve("external"),
            "-Dmetastore.schema.verification=false");
    all.addAll(List.of(options));
    return new ThriftMetastore(home, all);
  }

  public String uri() {
    return "thrift://127.0.0.1:" + port;
  }

  @Override
  public void close() {
    server.close();
  }

  private boolean isListening() {
    try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return probe.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }
}
