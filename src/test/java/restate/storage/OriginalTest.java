package restate.storage;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.fs.FSInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestLocations;

/** A large copy is exact, and its reader gets the copy's bytes whatever happens to the original. */
class OriginalTest {
  private static final int LARGE = 8 * 1024 * 1024;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4096, 2 * 1024 * 1024 - 1})
  void copiesAndServesEveryByte(int extra) throws IOException {
    byte[] bytes = random(LARGE + extra);
    ChecksumDelegate.Copy copy = copy(bytes);

    assertThat(copy.sha256()).isEqualTo(Hashing.sha256().hashBytes(bytes).toString());
    assertThat(Arrays.mismatch(copy.draft().read(), bytes)).isNegative();

    copy.draft().delete();
    try (FSInputStream in = open(copy)) {
      byte[] end = new byte[300_000];
      in.readFully(bytes.length - end.length, end);
      assertThat(end).isEqualTo(Arrays.copyOfRange(bytes, bytes.length - end.length, bytes.length));
      assertThat(Arrays.mismatch(in.readAllBytes(), bytes)).isNegative();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwritten", "cut", "grown", "deleted"})
  void ignoresAChangeDuringTheRead(String change) throws IOException {
    byte[] bytes = random(LARGE);
    ChecksumDelegate.Copy copy = copy(bytes);

    try (InputStream in = open(copy)) {
      in.skipNBytes(1000);
      assertThat(in.read()).isEqualTo(Byte.toUnsignedInt(bytes[1000]));
      switch (change) {
        case "overwritten" -> Files.write(source(), new byte[LARGE]);
        case "cut" -> Files.write(source(), new byte[10]);
        case "grown" -> Files.write(source(), new byte[10], APPEND);
        default -> Files.delete(source());
      }
      byte[] rest = Arrays.copyOfRange(bytes, 1001, LARGE);
      assertThat(Arrays.mismatch(in.readAllBytes(), rest)).isNegative();
    }
    try (InputStream in = open(copy)) {
      assertThat(Arrays.mismatch(in.readAllBytes(), bytes)).isNegative();
    }
  }

  @Test
  void findsAChangeThatLeftTheMarkAlone() throws IOException {
    byte[] copied = random(LARGE);
    byte[] now = copied.clone();
    now[LARGE / 3]++;
    Original original = new Original(TestLocations.of(Files.write(source(), now)));
    Path copy = folder.resolve("copy");
    try (OutputStream out = original.noting(Files.newOutputStream(copy))) {
      out.write(copied);
    }

    try (InputStream in = original.openFor(TestLocations.of(copy))) {
      assertThat(Arrays.mismatch(in.readAllBytes(), copied)).isNegative();
    }
  }

  private Path source() {
    return folder.resolve("source");
  }

  private ChecksumDelegate.Copy copy(byte[] bytes) throws IOException {
    Location file = TestLocations.of(Files.write(source(), bytes));
    return Checksum.copyToDraft(file, TestLocations.of(folder.resolve("archive")), () -> true);
  }

  private static FSInputStream open(ChecksumDelegate.Copy copy) {
    return requireNonNull(copy.original()).openFor(copy.draft());
  }

  private static byte[] random(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
