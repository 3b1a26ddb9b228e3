package restate.error;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A failure that was foreseen. Its message gives the fault, the cause and the next step. */
public final class Failure extends RuntimeException {
  private final ErrorCode code;

  public Failure(ErrorCode code, String message) {
    this(code, message, null);
  }

  public Failure(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /** For a thread that was interrupted while it waited. */
  public static Failure interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new Failure(ErrorCode.INTERRUPTED, "Interrupted. Run the command again.", cause);
  }

  /** Several in one, under the code of the first. */
  public static Failure ofAll(List<Failure> failures) {
    return new Failure(
        failures.get(0).code(),
        failures.stream().map(Failure::getMessage).collect(joining("\n\n")),
        failures.get(0));
  }

  /** The first line of the innermost cause, which is where libraries say what happened. */
  public static String reason(Throwable thrown) {
    Throwable root = Throwables.getRootCause(thrown);
    String message = root.getMessage();
    String name = root.getClass().getSimpleName();
    if (message == null || message.isBlank()) {
      return name;
    }
    String line = message.strip().lines().findFirst().orElse(name);
    // These give only a path or a host.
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
