package restate.table.iceberg.catalog;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.RuntimeIOException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import restate.error.Failure;

/** What an exception from a catalog's client means. */
enum CatalogFault {
  /** The catalog gave no proper answer, and may give one soon. A change may have been made. */
  UNREACHABLE,
  /** The credentials are wrong, or lack a right. */
  DENIED,
  /** The settings name something that is not there, or is no catalog. */
  MISCONFIGURED,
  OTHER;

  /** Lost connections, a server that is stopping or full, and races to create the same thing. */
  private static final Pattern PASSING_STATES =
      Pattern.compile("08...|57...|53300|40001|40P01|23505|42P07|42701|42710");

  private static final Pattern DENIED_STATES = Pattern.compile("28...|08004|42501|25006");
  private static final Pattern MISCONFIGURED_STATES = Pattern.compile("3D000|3F000");

  static CatalogFault of(Throwable thrown) {
    List<Throwable> chain = Throwables.getCausalChain(thrown);
    if (chain.stream().anyMatch(CatalogFault::isAboutFiles)) {
      return chain.stream().anyMatch(AccessDeniedException.class::isInstance) ? DENIED : OTHER;
    }
    if (thrown instanceof RESTException && thrown.getCause() instanceof IOException) {
      return UNREACHABLE;
    }
    return chain.stream()
        .map(CatalogFault::ofOne)
        .filter(fault -> fault != OTHER)
        .findFirst()
        .orElse(OTHER);
  }

  /** A store's client does its own retrying. */
  private static boolean isAboutFiles(Throwable cause) {
    return cause instanceof Failure
        || cause instanceof RuntimeIOException
        || cause instanceof NotFoundException;
  }

  private static CatalogFault ofOne(Throwable cause) {
    if (cause instanceof SQLException sql) {
      return ofSql(sql);
    } else if (cause instanceof NotAuthorizedException || cause instanceof ForbiddenException) {
      return DENIED;
    } else if (cause instanceof NoSuchWarehouseException) {
      return MISCONFIGURED;
    }
    return cause instanceof ServiceFailureException
            || cause instanceof ServiceUnavailableException
            || cause instanceof SocketException
            || cause instanceof SocketTimeoutException
            || cause instanceof UnknownHostException
        ? UNREACHABLE
        : OTHER;
  }

  /** SQLite has no SQL states, and names its code in the message. */
  private static CatalogFault ofSql(SQLException cause) {
    String state = Strings.nullToEmpty(cause.getSQLState());
    String message = Strings.nullToEmpty(cause.getMessage());
    if (MISCONFIGURED_STATES.matcher(state).matches()
        || message.startsWith("No suitable driver")
        || message.startsWith("Unable to parse URL")
        || message.startsWith("[SQLITE_NOTADB")) {
      return MISCONFIGURED;
    } else if (DENIED_STATES.matcher(state).matches()
        || message.matches("(?s)\\[SQLITE_(READONLY|CANTOPEN|PERM).*")) {
      return DENIED;
    }
    return PASSING_STATES.matcher(state).matches()
            || message.matches("(?s)\\[SQLITE_(BUSY|LOCKED|CONSTRAINT).*")
        ? UNREACHABLE
        : OTHER;
  }
}
