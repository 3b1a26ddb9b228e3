package restate.testing;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.ImageFromDockerfile;
import restate.local.LocalHive;
import restate.local.ServerProcess;

/** Starts the Hive of {@code src/docker}, in a container or else as a process with its settings. */
final class HiveImage {
  private static final Path FILES = Path.of("src/docker").toAbsolutePath();

  private HiveImage() {}

  /** Returns the URL of a container, which Testcontainers removes when this JVM ends. */
  @SuppressWarnings(
      "deprecation") // Staged files appear later, so they need a mount and not a copy.
  static String inContainer(Path mount) {
    String uid = "" + TestFiles.unchecked(() -> Files.getAttribute(mount, "unix:uid"));
    GenericContainer<?> hive =
        new GenericContainer<>(
            new ImageFromDockerfile()
                .withDockerfile(FILES.resolve("Dockerfile"))
                .withBuildArg("HIVE_UID", uid));
    hive.withEnv("SERVICE_OPTS", String.join(" ", options(mount.resolve("hive"))))
        .withExposedPorts(10_000)
        .withFileSystemBind(mount.toString(), mount.toString(), BindMode.READ_WRITE)
        .waitingFor(
            Wait.forSuccessfulCommand(
                    "beeline -u jdbc:hive2://localhost:10000/ -e 'SHOW DATABASES'")
                .withStartupTimeout(Duration.ofMinutes(5)))
        .start();
    return "jdbc:hive2://" + hive.getHost() + ":" + hive.getMappedPort(10_000) + "/";
  }

  /**
   * Returns the URL of a plain HiveServer2, which has the image's settings and none of the local
   * Hive's own classes or settings. It stands in for the container where there is no Docker.
   */
  static String asProcess(Path mount) {
    // The image creates the metastore with schematool, which is not among these jars.
    Path data = mount.resolve("hive");
    LocalHive creator = new LocalHive(data);
    int port = creator.start().port();
    creator.stop();
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(options(data));
    command.addAll(Splitter.on(' ').omitEmptyStrings().splitToList(ChildProcess.QUICK_START));
    command.addAll(ServerProcess.OPENS);
    command.addAll(
        List.of(
            "-Dhive.server2.thrift.bind.host=127.0.0.1",
            "-Dhive.server2.thrift.port=" + port,
            "-Dtez.ignore.lib.uris=true",
            // The image has the library that this needs, and these jars do not.
            "-Dhive.async.log.enabled=false",
            "-Djava.io.tmpdir=" + data.resolve("tmp"),
            "-cp",
            FILES
                + ":"
                + System.getProperty("restate.install")
                + "/local-hive/restate-local-hive.jar",
            "org.apache.hive.service.server.HiveServer2"));
    ChildProcess server = new ChildProcess(data, Map.of(), command);
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    String url = "jdbc:hive2://127.0.0.1:" + port + "/";
    server.await(
        "the server answers", () -> TestPipeline.on(url).run("query", "SHOW TABLES").status() == 0);
    return url;
  }

  private static List<String> options(Path data) {
    return List.of("-Xmx2g", "-Xss8m", "-Drestate.data=" + data);
  }
}
