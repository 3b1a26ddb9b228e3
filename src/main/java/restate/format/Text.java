package restate.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A text file, which can be read from the top any number of times. */
final class Text {
  private static final int HEAD_BYTES = 64 * 1024;
  private static final int SAMPLE_LINES = 200;
  private static final int SAMPLE_CHARS = 1024 * 1024;

  private final InputFile file;
  private final Compression compression;
  private final boolean mayBeWindows;
  private final Charset charset;
  private final byte lineBreak;
  private @Nullable Boolean windows;
  private @Nullable List<Line> sample;

  Text(InputFile file, Compression compression, @Nullable String encoding) {
    this.file = file;
    this.compression = compression;
    byte[] head;
    String marked;
    try (BOMInputStream in = bytes()) {
      marked = in.getBOMCharsetName();
      head = in.readNBytes(HEAD_BYTES);
    } catch (IOException | RuntimeException e) {
      throw corrupt(e);
    }
    String known = marked != null ? marked : encoding;
    this.charset = known != null ? Charset.forName(known) : unmarked(head);
    this.mayBeWindows = known == null && charset.equals(UTF_8);
    String start = new String(head, charset);
    if (Formats.binaryFormat(start) != null) {
      throw new BadFile(
          "it is an Avro or Parquet file inside "
              + compression
              + ". Land it without the outer compression");
    }
    if (CharMatcher.inRange('\0', '\b').and(CharMatcher.isNot('\u0001')).countIn(start)
        > 2 + start.length() / 50) {
      throw new BadFile("it is not text, Avro or Parquet. If it is text, set source.encoding");
    }
    String unquoted =
        start.replaceAll("\"[^\"]*+\"", "").replaceAll("\r++\n", "\n").stripTrailing();
    this.lineBreak =
        (byte)
            (CharMatcher.is('\r').countIn(unquoted) > CharMatcher.is('\n').countIn(unquoted)
                ? '\r'
                : '\n');
  }

  Lines lines() {
    try {
      InputStream in = bytes();
      if (!charset.equals(UTF_8)) {
        in =
            ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, charset.newDecoder()))
                .setCharset(UTF_8)
                .get();
      }
      return new Lines(this, in, lineBreak);
    } catch (IOException | RuntimeException e) {
      throw corrupt(e);
    }
  }

  /** The first lines that are not blank. */
  List<Line> sample() {
    if (sample == null) {
      sample = new ArrayList<>();
      try (Lines lines = lines()) {
        long chars = 0;
        for (Line line;
            sample.size() < SAMPLE_LINES
                && chars < SAMPLE_CHARS
                && (line = lines.next()) != null; ) {
          if (!line.text().isBlank()) {
            sample.add(line);
            chars += line.text().length();
          }
        }
      }
    }
    return sample;
  }

  String describe() {
    return (Boolean.TRUE.equals(windows) ? WindowsText.CHARSET : charset).name()
        + (compression == Compression.NONE ? "" : ", " + compression);
  }

  /** A line that is not UTF-8, as Windows-1252, if that is what the whole file is. */
  Optional<String> decodeOtherwise(byte[] buffer, int start, int length) {
    if (windows == null) {
      windows = mayBeWindows && isWindows();
    }
    return windows
        ? Optional.of(new String(buffer, start, length, WindowsText.CHARSET))
        : Optional.empty();
  }

  RuntimeException corrupt(Exception e) {
    return e instanceof CharacterCodingException
        ? new BadFile(
            "it is not valid "
                + charset
                + " throughout. It is cut short, or source.encoding is wrong")
        : BadFile.corrupt(compression.toString(), e);
  }

  private boolean isWindows() {
    try (Lines lines = lines()) {
      return WindowsText.isAllOf(lines);
    }
  }

  private BOMInputStream bytes() throws IOException {
    InputFile.Bytes raw = file.open();
    try {
      return BOMInputStream.builder()
          .setInputStream(compression.decompress(raw))
          .setByteOrderMarks(
              ByteOrderMark.UTF_8,
              ByteOrderMark.UTF_16LE,
              ByteOrderMark.UTF_16BE,
              ByteOrderMark.UTF_32LE,
              ByteOrderMark.UTF_32BE)
          .get();
    } catch (IOException | RuntimeException e) {
      raw.close();
      throw e;
    }
  }

  /** Without a mark, UTF-16 shows by the NUL beside each ASCII character. */
  private static Charset unmarked(byte[] head) {
    int[] nuls = new int[2];
    for (int i = 0; i < head.length; i++) {
      nuls[i % 2] += head[i] == 0 ? 1 : 0;
    }
    if (Math.max(nuls[0], nuls[1]) <= head.length / 4
        || Math.min(nuls[0], nuls[1]) > head.length / 20) {
      return UTF_8;
    }
    return nuls[0] > nuls[1] ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
  }
}
