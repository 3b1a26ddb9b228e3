package restate.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A real PostgreSQL with an odd time zone. It refuses to run as root, so root runs it as nobody.
 */
public final class Postgres extends Database {
  private final Path programs = programs().orElseThrow();
  private final Path folder =
      TestFiles.unchecked(() -> Files.createTempDirectory("restate-postgres"));
  private final String settings;
  private ChildProcess server;

  /** Starts one that does not wait for its disk, unless it is to be timed. */
  public Postgres(boolean durable) {
    settings = durable ? "fsync=on" : "fsync=off";
    TestFiles.unchecked(
        () -> Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx")));
    TestFiles.write(folder.resolve("password"), PASSWORD);
    run(
            "initdb",
            "-D",
            "data",
            "-U",
            "etl",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync")
        .end()
        .exits(0);
    start();
  }

  /** Returns the folder of the server's programs: on the path, or where Debian puts them. */
  public static Optional<Path> programs() {
    return Programs.onPath("initdb")
        .or(
            () ->
                TestFiles.files(Path.of("/usr/lib/postgresql")).stream()
                    .filter(file -> file.endsWith("bin/initdb"))
                    .findFirst())
        .map(initdb -> TestFiles.unchecked(initdb::toRealPath).getParent());
  }

  @Override
  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  public void start() {
    server =
        run(
            "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            "" + port,
            "-k",
            "",
            "-c",
            "timezone=America/St_Johns",
            "-c",
            settings);
    server.await("PostgreSQL answers", this::answers);
  }

  public void stop() {
    server.signal("INT");
    server.end();
  }

  @Override
  public void close() {
    stop();
    TestFiles.delete(folder);
  }

  private ChildProcess run(String program, String... args) {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(args));
    return new ChildProcess(folder, Map.of(), command);
  }
}
