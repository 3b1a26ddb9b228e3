package restate.local;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Launches the server's JVM. */
public final class ServerProcess {
  /** The options without which Hive and Tez do not run on Java 17. */
  public static final List<String> OPENS =
      Stream.of(
              "java.io",
              "java.lang",
              "java.lang.reflect",
              "java.net",
              "java.nio",
              "java.time",
              "java.util",
              "java.util.concurrent",
              "java.util.concurrent.atomic",
              "java.util.regex",
              "sun.nio.ch")
          .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
          .toList();

  /**
   * The only environment variables that the server inherits. A real cluster's settings must not
   * affect it, and secrets must not stay in its environment.
   */
  private static final Set<String> INHERITED = Set.of("PATH", "LANG", "LC_ALL", "LC_CTYPE");

  private ServerProcess() {}

  static Process launch(Path home) throws IOException {
    for (String folder : List.of("conf", "logs", "tmp")) {
      Files.createDirectories(home.resolve(folder));
    }
    ensurePassword(home.resolve("password"));

    // The server outlives this command, so it must ignore a Ctrl-C or hang-up sent to the command.
    List<String> command = new ArrayList<>();
    command.addAll(
        List.of("/bin/sh", "-c", "trap '' HUP INT; exec $(command -v setsid) \"$@\"", "sh"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-Xss8m",
            "-XX:MaxRAMPercentage=40",
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + home.resolve("tmp"),
            "-Duser.home=" + home,
            "-Dderby.stream.error.file=logs/derby.log",
            // Derby compiles each statement to a class. The metastore uses far more statements than
            // the 100 that Derby caches by default.
            "-Dderby.language.statementCacheSize=1000",
            "-Duser.timezone=UTC",
            "-Duser.language=en",
            "-Duser.country=US",
            "-Dfile.encoding=UTF-8"));
    command.addAll(OPENS);
    if (Files.exists(home.resolve("jvm.options"))) {
      command.add("@jvm.options");
    }
    command.addAll(
        List.of(
            "-cp", "conf:" + serverJar() + ":lib/*", "restate.localhive.Server", home.toString()));

    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("logs/console.log").toFile());
    builder.environment().keySet().retainAll(INHERITED);
    return builder.start();
  }

  private static Path serverJar() throws IOException {
    Path jar =
        Path.of(System.getProperty("restate.install", "."), "local-hive", "restate-local-hive.jar");
    if (!Files.exists(jar)) {
      throw new IOException(
          jar
              + " is missing. Set hive.url, or install the full archive, which has the local Hive. Or set layout: iceberg, which needs no Hive");
    }
    return jar.toAbsolutePath();
  }

  private static void ensurePassword(Path file) throws IOException {
    if (Files.exists(file) && Files.size(file) > 0) {
      return;
    }
    byte[] random = new byte[18];
    new SecureRandom().nextBytes(random);
    Files.deleteIfExists(file);
    Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.writeString(file, HexFormat.of().formatHex(random));
  }
}
