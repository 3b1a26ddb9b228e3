package restate.table.iceberg.catalog;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.FluentIterable;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import javax.net.ssl.SSLException;
import org.apache.avro.AvroRuntimeException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Secrets;
import restate.error.Wording;

/** Turns the exceptions of Iceberg's library into failures that say what to do. */
public final class CatalogErrors {
  private static final int LONGEST_REASON = 500;

  private CatalogErrors() {}

  /** Does some work with a table's metadata or files. The action completes "Cannot ...". */
  @CanIgnoreReturnValue
  public static <T> T attempt(String action, Callable<T> work) {
    try {
      return work.call();
    } catch (IOException
        | UncheckedIOException
        | NotFoundException
        | ValidationException
        | AvroRuntimeException e) {
      throw failed(action, e);
    } catch (Exception e) {
      Optional<Failure> wrapped = failureIn(e);
      if (wrapped.isPresent()) {
        throw wrapped.get();
      } else if (Throwables.getRootCause(e) instanceof IOException) {
        throw failed(action, e);
      }
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }

  /** Returns the failure of a step that is over, and has changed nothing. */
  public static Failure failed(String action, Exception cause) {
    Pause.checkInterrupted();
    return new Failure(
        ErrorCode.ICEBERG_FAILED,
        "Cannot " + action + ": " + reason(cause) + ".\nMend that, then run the command again.",
        cause);
  }

  /** Returns the failure of a call to the catalog on this server. */
  static Failure ofCall(String action, Optional<String> server, RuntimeException cause) {
    String catalog = server.map(hosts -> "the catalog on " + hosts).orElse("the local catalog");
    String start = "Cannot " + action + " in " + catalog + ": " + reason(cause) + ".\n";
    return switch (CatalogFault.of(cause)) {
      case UNREACHABLE ->
          new Failure(ErrorCode.CATALOG_UNREACHABLE, start + adviceToReach(server, cause), cause);
      case DENIED ->
          new Failure(
              ErrorCode.CONFIG,
              start + "Check the credentials in iceberg.catalog, and their rights.",
              cause);
      case MISCONFIGURED ->
          new Failure(
              ErrorCode.CONFIG, start + "Check uri and warehouse in iceberg.catalog.", cause);
      case OTHER -> failureIn(cause).orElseGet(() -> failed(action, cause));
    };
  }

  /** Returns what a library or a server has said, on one line and without secrets. */
  static String reason(Exception cause) {
    String said = Secrets.redactQuotation(Failure.reason(cause));
    return Wording.printable(
        Ascii.truncate(CharMatcher.is('.').trimTrailingFrom(said), LONGEST_REASON, "..."));
  }

  private static String adviceToReach(Optional<String> server, RuntimeException cause) {
    if (server.isEmpty()) {
      return "Another program keeps the SQLite file locked. End it, then run the command again.";
    }
    return Throwables.getCausalChain(cause).stream().anyMatch(SSLException.class::isInstance)
        ? "Check that the server speaks TLS on that port, and that Java's trust store has its certificate."
        : "Check that the catalog is up, and iceberg.catalog.uri. Then run the command again.";
  }

  private static Optional<Failure> failureIn(Exception thrown) {
    return FluentIterable.from(Throwables.getCausalChain(thrown)).filter(Failure.class).stream()
        .findFirst();
  }
}
