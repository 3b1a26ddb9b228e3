package restate.testing;

import com.google.common.base.Suppliers;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import restate.local.LocalHive;

/**
 * The one server that the integration tests share: the one at {@code -Dhive.url}, a container with
 * {@code -Dhive.container}, or else a local Hive.
 */
public final class SharedHive {
  private static final Supplier<String> URL = Suppliers.memoize(SharedHive::start);
  private static final Supplier<Path> ROOT = Suppliers.memoize(SharedHive::makeRoot);

  private SharedHive() {}

  public static String url() {
    return URL.get();
  }

  /** A new folder, which the server can read at the same path. */
  public static Path newFolder(String prefix) {
    return TestFiles.unchecked(
        () ->
            Files.createDirectories(
                ROOT.get().resolve(prefix + UUID.randomUUID().toString().substring(0, 8))));
  }

  private static Path makeRoot() {
    // Hidden, as the default .restate is, since Hive treats the paths below such a folder apart.
    Path root = Path.of(System.getProperty("hive.folder")).resolve(".restate-tests");
    TestFiles.delete(root);
    return TestFiles.unchecked(() -> Files.createDirectories(root).toRealPath());
  }

  private static String start() {
    String given = System.getProperty("hive.url", "");
    if (!given.isEmpty()) {
      return given;
    }
    if (Boolean.getBoolean("hive.container")) {
      return container();
    }
    LocalHive hive = new LocalHive(ROOT.get().resolve("hive"));
    TestFiles.write(
        hive.home().resolve("jvm.options"),
        ChildProcess.QUICK_START + "-Dderby.system.durability=test");
    Runtime.getRuntime().addShutdownHook(new Thread(hive::stop));
    return hive.start().url().text();
  }

  /** Testcontainers removes it when this JVM ends. */
  @SuppressWarnings(
      "deprecation") // Staged files appear later, so they need a mount and not a copy.
  private static String container() {
    GenericContainer<?> hive = new GenericContainer<>("apache/hive:4.0.1");
    hive.withEnv("SERVICE_NAME", "hiveserver2")
        .withExposedPorts(10_000)
        .withFileSystemBind(ROOT.get().toString(), ROOT.get().toString(), BindMode.READ_WRITE)
        .waitingFor(
            Wait.forSuccessfulCommand(
                    "beeline -u jdbc:hive2://localhost:10000/ -e 'SHOW DATABASES'")
                .withStartupTimeout(Duration.ofMinutes(5)))
        .start();
    return "jdbc:hive2://" + hive.getHost() + ":" + hive.getMappedPort(10_000) + "/";
  }
}
