package restate.clusters;

import com.google.common.base.Joiner;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import restate.local.LocalHive;
import restate.storage.HadoopStorage;
import restate.testing.ChildProcess;
import restate.testing.Ports;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** A real MinIO on loopback, with one bucket. restate reaches it through a {@link S3Relay}. */
final class Minio implements AutoCloseable {
  private static final String KEY = "restate-tests";
  private static final String SECRET = "not-a-real-secret";

  final S3Relay relay;
  final FileSystem bucket;
  private final int port = Ports.free();
  private final ChildProcess server;

  Minio() {
    Path folder = SharedHive.newFolder("minio-");
    // Hadoop keeps one client for each bucket's name in a JVM, so each server has another.
    String name = String.valueOf(folder.getFileName());
    TestFiles.unchecked(() -> Files.createDirectories(folder.resolve("data/" + name)));
    Path program =
        Programs.onPath("minio")
            .orElseGet(() -> Programs.install("minio-server").resolve("bin/minio"));
    server =
        new ChildProcess(
            folder,
            Map.of(
                "MINIO_ROOT_USER",
                KEY,
                "MINIO_ROOT_PASSWORD",
                SECRET,
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off",
                "HOME",
                folder.toString()),
            List.of(
                program.toString(), "server", "--quiet", "--address", "127.0.0.1:" + port, "data"));
    server.await("MinIO is ready", this::isReady);
    relay = new S3Relay(port);
    Configuration settings = HadoopStorage.settings();
    settings(relay.port()).forEach(settings::set);
    keys().forEach(settings::set);
    bucket = TestFiles.unchecked(() -> FileSystem.get(URI.create("s3a://" + name), settings));
  }

  static boolean isAvailable() {
    return Programs.onPath("minio").isPresent() || Programs.canInstall();
  }

  /** Starts a Hive 4 that has the connector, and reaches MinIO without the relay. */
  LocalHive hive() {
    Map<String, String> settings = new HashMap<>(settings(port));
    settings.putAll(keys());
    // Hive would keep the keys from its tasks.
    settings.put("hive.conf.hidden.list", "javax.jdo.option.ConnectionPassword");
    LocalHive hive =
        Servers.hive4(
            Joiner.on('\n').withKeyValueSeparator('=').join(settings),
            "-Daws.disableEc2Metadata=true");
    for (Path jar : TestFiles.files(Path.of(System.getProperty("restate.install"), "lib"))) {
      if (String.valueOf(jar.getFileName())
          .matches("software\\.amazon.*|org\\.reactivestreams.*|.*hadoop-aws.*")) {
        TestFiles.unchecked(
            () ->
                Files.createSymbolicLink(
                    Files.createDirectories(hive.home().resolve("lib")).resolve(jar.getFileName()),
                    jar));
      }
    }
    return hive;
  }

  /** Gives a pipeline's own processes the endpoint in $HADOOP_CONF_DIR, and the keys in ~/.aws. */
  RemoteSite site(TestPipeline pipeline) {
    Servers.writeSite(pipeline.path("conf/core-site.xml"), settings(relay.port()));
    Path keys =
        TestFiles.write(
            pipeline.path("credentials"),
            "[default]\naws_access_key_id = " + KEY + "\naws_secret_access_key = " + SECRET + "\n");
    return RemoteSite.in(
        bucket,
        pipeline
            .with("HADOOP_CONF_DIR", pipeline.path("conf").toString())
            .with("AWS_SHARED_CREDENTIALS_FILE", keys.toString()));
  }

  /** Returns Iceberg's properties for this server, without keys. */
  Map<String, String> icebergAddress() {
    return Map.of(
        "s3.endpoint", "http://127.0.0.1:" + port,
        "client.region", "us-east-1",
        "s3.path-style-access", "true");
  }

  static Map<String, String> icebergKeys() {
    return Map.of("s3.access-key-id", KEY, "s3.secret-access-key", SECRET);
  }

  /** Has the server's STS issue keys that allow this action in one folder, and listing it. */
  Map<String, String> temporaryKeys(String folder, String action) {
    URI uri = URI.create(folder);
    String policy =
        """
        {"Version": "2012-10-17", "Statement": [
          {"Effect": "Allow", "Action": ["ACTION"], "Resource": ["arn:aws:s3:::BUCKET/FOLDER/*"]},
          {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": ["arn:aws:s3:::BUCKET"],
           "Condition": {"StringLike": {"s3:prefix": ["FOLDER/*"]}}}]}
        """
            .replace("ACTION", action)
            .replace("BUCKET", uri.getAuthority())
            .replace("FOLDER", uri.getPath().substring(1));
    try (StsClient sts =
        StsClient.builder()
            .endpointOverride(URI.create("http://127.0.0.1:" + port))
            .region(Region.US_EAST_1)
            .credentialsProvider(() -> AwsBasicCredentials.create(KEY, SECRET))
            .build()) {
      Credentials keys =
          sts.assumeRole(role -> role.roleSessionName("table").policy(policy)).credentials();
      return Map.of(
          "s3.access-key-id", keys.accessKeyId(),
          "s3.secret-access-key", keys.secretAccessKey(),
          "s3.session-token", keys.sessionToken());
    }
  }

  @Override
  public void close() throws IOException {
    bucket.close();
    relay.close();
    server.close();
  }

  private boolean isReady() {
    try {
      URI.create("http://127.0.0.1:" + port + "/minio/health/cluster").toURL().openStream().close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  private static Map<String, String> settings(int port) {
    return Map.of(
        "fs.s3a.endpoint",
        "http://127.0.0.1:" + port,
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.input.stream.type",
        "classic");
  }

  private static Map<String, String> keys() {
    return Map.of(
        "fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key",
        KEY,
        "fs.s3a.secret.key",
        SECRET);
  }
}
