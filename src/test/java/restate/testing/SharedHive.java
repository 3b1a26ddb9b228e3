package restate.testing;

import com.google.common.base.Suppliers;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Supplier;
import restate.local.LocalHive;

/**
 * The one server that the integration tests of a JVM share: the one at {@code -Dhive.url}, the
 * image of {@code src/docker} with {@code -Dhive.container}, or else a local Hive.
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
    Path root =
        Path.of(
            System.getProperty("hive.folder"), ".restate-tests", System.getProperty("fork", ""));
    TestFiles.delete(root);
    return TestFiles.unchecked(() -> Files.createDirectories(root).toRealPath());
  }

  private static String start() {
    String given = System.getProperty("hive.url", "");
    if (!given.isEmpty()) {
      return given;
    }
    String container = System.getProperty("hive.container", "false");
    if (!container.equals("false")) {
      return container.equals("stand-in")
          ? HiveImage.asProcess(ROOT.get())
          : HiveImage.inContainer(ROOT.get());
    }
    LocalHive hive = new LocalHive(ROOT.get().resolve("hive"));
    // Left alone, the young generation grows to gigabytes, and each new page costs a fault.
    TestFiles.write(
        hive.home().resolve("jvm.options"),
        ChildProcess.QUICK_START + "-Xmn256m -Dderby.system.durability=test");
    // Tests that have servers of their own may leave this one idle for more than ten minutes.
    TestFiles.write(hive.home().resolve("settings.properties"), "restate.idle=7200\n");
    Runtime.getRuntime().addShutdownHook(new Thread(hive::stop));
    return hive.start().url().text();
  }
}
