package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.Security;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import restate.testing.ChildProcess;
import restate.testing.TestFiles;

/** A real broker in this JVM, on loopback, with a plain listener and one behind TLS and SASL. */
final class Broker implements AutoCloseable {
  static final String PASSWORD = "test-password";

  final String plain = freeAddress();
  final String secured = freeAddress();
  final Path store;

  private final Properties settings = new Properties();
  private KafkaRaftServer server;

  Broker(Path folder) {
    // Hive, its metastore and Hadoop each register a server for SASL PLAIN, and the first one wins.
    Stream.of(Security.getProviders())
        .filter(provider -> provider.getService("SaslServerFactory", "PLAIN") != null)
        .filter(provider -> !provider.getClass().getName().startsWith("org.apache.kafka."))
        .forEach(provider -> Security.removeProvider(provider.getName()));
    store = folder.resolve("broker.p12");
    new ChildProcess(
            folder,
            Map.of(),
            List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-keystore",
                store.toString(),
                "-dname",
                "CN=localhost",
                "-ext",
                "san=ip:127.0.0.1",
                "-storepass",
                PASSWORD))
        .end()
        .exits(0);
    String controller = freeAddress();
    Path file =
        TestFiles.write(
            folder.resolve("server.properties"),
            String.join(
                "\n",
                "process.roles=broker,controller",
                "node.id=1",
                "controller.quorum.voters=1@" + controller,
                "controller.listener.names=CONTROLLER",
                "listeners=PLAINTEXT://"
                    + plain
                    + ",SASL_SSL://"
                    + secured
                    + ",CONTROLLER://"
                    + controller,
                "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
                "ssl.keystore.location=" + store,
                "ssl.keystore.password=" + PASSWORD,
                "sasl.enabled.mechanisms=PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_etl=\""
                    + PASSWORD
                    + "\";",
                "log.dirs=" + folder.resolve("logs"),
                "log.retention.ms=-1",
                "log.message.timestamp.after.max.ms=" + Long.MAX_VALUE,
                "log.cleaner.backoff.ms=500",
                "log.cleaner.dedupe.buffer.size=2097152",
                "offsets.topic.replication.factor=1",
                "transaction.state.log.replication.factor=1",
                "transaction.state.log.min.isr=1",
                "transaction.state.log.num.partitions=1"));
    TestFiles.unchecked(
        () -> {
          settings.load(new StringReader(TestFiles.read(file)));
          return StorageTool.execute(
              new String[] {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()},
              new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        });
    start();
  }

  void start() {
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
  }

  /** Restarts the broker without any record of a partition, as an unclean election can. */
  void truncate(String topic, int partition) {
    close();
    TestFiles.files(Path.of(settings.getProperty("log.dirs"), topic + "-" + partition)).stream()
        .filter(file -> !file.endsWith("partition.metadata"))
        .forEach(TestFiles::delete);
    start();
  }

  Admin admin() {
    return Admin.create(Map.<String, Object>of("bootstrap.servers", plain));
  }

  void create(String topic, int partitions) {
    try (Admin admin = admin()) {
      TestFiles.unchecked(
          () ->
              admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get());
    }
  }

  KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    Map<String, Object> all = new HashMap<>(more);
    all.put("bootstrap.servers", plain);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  static String freeAddress() {
    return TestFiles.unchecked(
        () -> {
          try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + socket.getLocalPort();
          }
        });
  }
}
