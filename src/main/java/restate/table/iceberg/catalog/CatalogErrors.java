package restate.table.iceberg.catalog;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.exceptions.ValidationException;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Wording;

/** Turns the exceptions of Iceberg's library into failures that say what to do. */
public final class CatalogErrors {
  private CatalogErrors() {}

  /** Does some work with a table's metadata or files. The action completes "Cannot ...". */
  @CanIgnoreReturnValue
  public static <T> T attempt(String action, Callable<T> work) {
    try {
      return work.call();
    } catch (IOException | UncheckedIOException | NotFoundException | ValidationException e) {
      throw failed(action, e);
    } catch (Exception e) {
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
    if (cause instanceof Failure failure) {
      return failure;
    }
    String catalog = server.map(hosts -> "The catalog on " + hosts).orElse("The local catalog");
    if (cause instanceof NotAuthorizedException || cause instanceof ForbiddenException) {
      return new Failure(
          ErrorCode.CONFIG,
          catalog
              + " does not let restate "
              + action
              + ": "
              + reason(cause)
              + ".\nCheck the credentials in iceberg.catalog, and their rights.",
          cause);
    }
    if (cause instanceof ServiceUnavailableException
        || Throwables.getCausalChain(cause).stream().anyMatch(SocketException.class::isInstance)) {
      return new Failure(
          ErrorCode.CATALOG_UNREACHABLE,
          catalog
              + " cannot be reached: "
              + reason(cause)
              + ".\nCheck iceberg.catalog.uri and the server, then run the command again.",
          cause);
    }
    return failed(action, cause);
  }

  private static String reason(Exception cause) {
    return Wording.printable(Failure.reason(cause));
  }
}
