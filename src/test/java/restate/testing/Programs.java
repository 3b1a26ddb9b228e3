package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the servers that tests need, and installs them from conda-forge the first time. */
public final class Programs {
  private Programs() {}

  public static boolean canInstall() {
    return onPath("micromamba").isPresent();
  }

  public static Optional<Path> onPath(String program) {
    return Splitter.on(':')
        .splitToStream(System.getenv("PATH"))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Returns the folder in which these packages are installed, which lasts between builds. */
  public static synchronized Path install(String... packages) {
    Path folder =
        Path.of(
            System.getProperty("user.home"),
            ".cache",
            "restate-tests",
            String.join("-", packages).replaceAll("[^\\w.-]", "_"));
    Path done = folder.resolve("installed");
    if (!Files.exists(done)) {
      assertThat(canInstall())
          .as("micromamba is on the PATH, to install %s", List.of(packages))
          .isTrue();
      TestFiles.delete(folder);
      List<String> command =
          new ArrayList<>(
              List.of(
                  "micromamba",
                  "create",
                  "-y",
                  "-q",
                  "-p",
                  folder.toString(),
                  "-c",
                  "conda-forge"));
      command.addAll(List.of(packages));
      Path log = SharedHive.newFolder("install-").resolve("log");
      int status =
          TestFiles.unchecked(
              () ->
                  new ProcessBuilder(command)
                      .redirectErrorStream(true)
                      .redirectOutput(log.toFile())
                      .start()
                      .waitFor());
      assertThat(status).as(TestFiles.read(log)).isZero();
      TestFiles.write(done, "");
    }
    return folder;
  }
}
