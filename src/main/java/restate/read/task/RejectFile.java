package restate.read.task;

import java.io.BufferedOutputStream;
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
    file.attempt(
        "write",
        () -> {
          out =
              out != null
                  ? out
                  : new BufferedOutputStream(file.fileSystem().create(file.path(), false));
          out.write(Json.bytes(reject));
          return file;
        });
    if (++count > most) {
      throw new Refusal(TOO_MANY);
    }
  }

  @Nullable String nameIfWritten() {
    return out == null ? null : file.name();
  }

  @Override
  public void close() {
    OutputStream open = out;
    if (open != null) {
      file.attempt(
          "write",
          () -> {
            open.close();
            return file;
          });
    }
  }
}
