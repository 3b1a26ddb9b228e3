package restate.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;

/** Files in {@code java.io.tmpdir} that have no name once they are open, so a kill leaves none. */
public final class TemporaryFiles {
  private TemporaryFiles() {}

  public static FileChannel open() throws IOException {
    return FileChannel.open(
        Files.createTempFile("restate", null),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  public static Failure failure(IOException e) {
    Pause.checkInterrupted();
    return new Failure(
        ErrorCode.STORAGE_FAILED,
        "Cannot use a temporary file in "
            + System.getProperty("java.io.tmpdir")
            + ": "
            + Failure.reason(e)
            + ".\nMend that, or choose another folder: RESTATE_OPTS=-Djava.io.tmpdir=DIR",
        e);
  }
}
