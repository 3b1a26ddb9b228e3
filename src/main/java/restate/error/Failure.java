package restate.error;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expected failure. Its message says what went wrong, why, and what to do next. */
public class Failure extends RuntimeException {
  private final ErrorCode code;

  public Failure(ErrorCode code, String message) {
    this(code, message, null);
  }

  public Failure(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /** Returns the failure for an interrupted wait, and sets the thread's interrupt flag again. */
  public static Failure interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new Failure(ErrorCode.INTERRUPTED, "Interrupted. Run the command again.", cause);
  }

  /** Combines several failures into one, which has the code of the first. */
  public static Failure ofAll(List<Failure> failures) {
    return new Failure(
        failures.get(0).code(),
        failures.stream().map(Failure::getMessage).collect(joining("\n\n")),
        failures.get(0));
  }

  /** Returns the first line of the root cause's message, where libraries say what happened. */
  public static String reason(Throwable thrown) {
    Throwable root = Throwables.getRootCause(thrown);
    String message = root.getMessage();
    String name = root.getClass().getSimpleName();
    if (message == null || message.isBlank()) {
      return name;
    }
    String line = message.strip().lines().findFirst().orElse(name);
    // The messages of these exceptions are only a path or a host, so the class name is added.
    boolean bare =
        root instanceof UnknownHostException
            || (root instanceof FileSystemException e && e.getReason() == null);
    return bare ? name + ": " + line : line;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return Secrets.redact(String.valueOf(super.getMessage()));
  }
}
