package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The Spark of the {@code engines} suite and of the benchmark, which comes from conda-forge. */
public final class SparkInstallation {
  private SparkInstallation() {}

  public static Path python() {
    return Programs.install("pyspark=4.1.2", "python=3.11").resolve("bin/python");
  }

  public static Path home() {
    return python().getParent().resolveSibling("lib/python3.11/site-packages/pyspark");
  }

  /** Returns Iceberg's runtime, which {@code -Pengines} fetches, and the catalogs' JDBC drivers. */
  public static List<Path> icebergJars() {
    Path install = Path.of(System.getProperty("restate.install"));
    Path runtime = install.resolveSibling("engines/iceberg-spark-runtime-4.1_2.13.jar");
    assertThat(runtime).isRegularFile();
    return Stream.concat(
            Stream.of(runtime),
            TestFiles.files(install.resolve("lib")).stream()
                .filter(
                    jar -> jar.getFileName().toString().matches(".*(sqlite-jdbc|postgresql)-.*")))
        .toList();
  }
}
