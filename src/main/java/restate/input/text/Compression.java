package restate.input.text;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/**
 * Told by a file's first bytes, never by its name. Each reads all members, and checks their ends.
 */
public enum Compression {
  GZIP("\\x1f\\x8b"),
  BZIP2("BZh[1-9](1AY&SY|\\x17rE8P\\x90)"),
  ZSTD("\\x28\\xb5\\x2f\\xfd|[\\x50-\\x5f]\\x2a\\x4d\\x18"),
  NONE("");

  private static final int BUFFER_BYTES = 64 * 1024;

  private final Pattern magic;

  Compression(String magic) {
    this.magic = Pattern.compile(magic);
  }

  /** The bytes are given as ISO 8859-1 text. */
  public static Compression of(String start) {
    return Stream.of(values())
        .filter(kind -> kind.magic.matcher(start).lookingAt())
        .findFirst()
        .orElse(NONE);
  }

  InputStream decompress(InputStream raw) throws IOException {
    InputStream in = new BufferedInputStream(raw, BUFFER_BYTES);
    return switch (this) {
      // The JDK's own takes a second member that is cut short for the end of the file.
      case GZIP ->
          GzipCompressorInputStream.builder()
              .setInputStream(in)
              .setDecompressConcatenated(true)
              .get();
      case BZIP2 -> new BZip2CompressorInputStream(in, true);
      case ZSTD -> new ZstdInputStreamNoFinalizer(in);
      case NONE -> in;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
