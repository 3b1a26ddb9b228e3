package restate.read.task;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.model.Reject;
import restate.storage.Json;
import restate.storage.Location;

/** The file in which a task hands the rejects of one split to the client. */
final class RejectFile implements AutoCloseable {
  /**
   * The refusal of a split that was not read to its end. The client refuses before it sees this.
   */
  static final String TOO_MANY = "It has too many bad rows.";

  private final Location file;
  private final long most;
  private @Nullable OutputStream out;
  private long count;

  RejectFile(Location file, long most) {
    this.file = file;
    this.most = most;
  }

  void add(Reject reject) {
    file.perform("write", () -> open().write(Json.bytes(reject)));
    if (++count > most) {
      throw new Refusal(TOO_MANY);
    }
  }

  @Nullable String nameIfWritten() {
    return out == null ? null : file.name();
  }

  @Override
  public void close() {
    if (out != null) {
      file.perform("write", out::close);
    }
  }

  private OutputStream open() throws IOException {
    if (out == null) {
      out = new BufferedOutputStream(file.fileSystem().create(file.path(), false));
    }
    return out;
  }
}
