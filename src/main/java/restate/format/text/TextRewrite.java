package restate.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.BitSet;
import org.apache.commons.io.output.WriterOutputStream;
import restate.format.compression.DecompressedStream;
import restate.storage.Location;

/** Writes a text file again in its own encoding. It stays compressed if it was. */
public record TextRewrite(TextFile text) {

  /** Writes the content, which is given in UTF-8. */
  public void write(OutputStream out, Location.Content utf8) throws IOException {
    DecompressedStream.rewrite(
        text.compression(),
        out,
        plain -> {
          try (OutputStream encoded = encoder(plain)) {
            if (text.markLength() > 0) {
              encoded.write("\uFEFF".getBytes(UTF_8));
            }
            utf8.writeTo(encoded);
          }
        });
  }

  /** Copies the text with these lines left empty, so that the others keep their numbers. */
  public void blank(BitSet lines, OutputStream out) throws IOException {
    write(
        out,
        utf8 -> {
          try (InputStream in = text.utf8()) {
            byte[] buffer = new byte[64 * 1024];
            int line = 1;
            for (int count; (count = in.read(buffer)) >= 0; ) {
              int kept = 0;
              for (int at = 0; at < count; at++) {
                boolean ends = buffer[at] == text.lineBreak();
                if (ends || !lines.get(line)) {
                  buffer[kept++] = buffer[at];
                }
                line = Math.addExact(line, ends ? 1 : 0);
              }
              utf8.write(buffer, 0, kept);
            }
          }
        });
  }

  private OutputStream encoder(OutputStream out) throws IOException {
    if (text.charset().equals(UTF_8)) {
      return out;
    }
    Writer writer = new OutputStreamWriter(out, text.charset().newEncoder());
    return new BufferedOutputStream(
        WriterOutputStream.builder().setWriter(writer).setCharset(UTF_8).get());
  }
}
