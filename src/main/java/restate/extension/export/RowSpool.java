package restate.extension.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.storage.TemporaryFiles;

/** Rows in a temporary file, in the text format of PostgreSQL's COPY. */
final class RowSpool implements Closeable {
  private static final String NULL = "\\N";
  private static final int BUFFER = 64 * 1024;

  private final FileChannel file;
  private final OutputStream out;
  private long size;

  /** Receives a row as a {@link #line}. */
  interface LineVisitor {
    void visit(String line) throws SQLException, IOException;
  }

  RowSpool() throws IOException {
    this.file = TemporaryFiles.open();
    this.out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER);
  }

  /** Returns a row as one line. Equal rows give equal lines, and different rows different ones. */
  static String line(List<@Nullable String> row) {
    StringBuilder line = new StringBuilder(128);
    for (String value : row) {
      line.append(value == null ? NULL : escape(value)).append('\t');
    }
    return line.substring(0, line.length() - 1);
  }

  private static String escape(String value) {
    return value
        .replace("\\", "\\\\")
        .replace("\t", "\\t")
        .replace("\n", "\\n")
        .replace("\r", "\\r");
  }

  void add(String line) throws IOException {
    out.write(line.getBytes(UTF_8));
    out.write('\n');
    size++;
  }

  long size() {
    return size;
  }

  /** Returns all the lines. The stream must not be closed. */
  InputStream bytes() throws IOException {
    out.flush();
    return Channels.newInputStream(file.position(0));
  }

  void forEachLine(LineVisitor visitor) throws SQLException, IOException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(bytes(), UTF_8), BUFFER);
    for (String line; (line = lines.readLine()) != null; ) {
      visitor.visit(line);
    }
  }

  void forEach(ServingTable.RowVisitor visitor) throws SQLException, IOException {
    forEachLine(
        line -> {
          List<@Nullable String> row = new ArrayList<>();
          Splitter.on('\t')
              .split(line)
              .forEach(value -> row.add(value.equals(NULL) ? null : value.translateEscapes()));
          visitor.visit(row);
        });
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
