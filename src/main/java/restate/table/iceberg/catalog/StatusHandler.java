package restate.table.iceberg.catalog;

import com.google.common.base.Strings;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * Turns an HTTP status into an exception whose class says whether the request can have had an
 * effect. Iceberg's own handlers throw the same class for a 502 as for a 422.
 */
final class StatusHandler extends ErrorHandler {
  private static final Set<Integer> UNAUTHORIZED = Set.of(401, 407, 419);
  private static final Set<Integer> BUSY = Set.of(408, 429);

  private final HTTPRequest request;
  private final ErrorHandler usual;

  StatusHandler(HTTPRequest request, ErrorHandler usual) {
    this.request = request;
    this.usual = usual;
  }

  @Override
  public ErrorResponse parseResponse(int code, String body) {
    ErrorResponse parsed = usual.parseResponse(code, body);
    // A gateway's page is no answer of the catalog's, and is of no use in a message.
    String message = body.stripLeading().startsWith("<") ? null : parsed.message();
    return ErrorResponse.builder()
        .responseCode(code)
        .withType(parsed.type())
        .withMessage(message == null ? parsed.type() : message)
        .build();
  }

  @Override
  public void accept(ErrorResponse error) {
    int code = error.code();
    String reason =
        "HTTP " + code + (Strings.isNullOrEmpty(error.message()) ? "" : ", " + error.message());
    if ((code >= 500 && code != 501) || BUSY.contains(code)) {
      throw new ServiceFailureException("%s", reason);
    } else if (UNAUTHORIZED.contains(code) || request.body() instanceof Map) {
      // Only the request for a token is a form.
      throw new NotAuthorizedException("%s", reason);
    } else if (code == 403) {
      throw new ForbiddenException("%s", reason);
    } else if (request.path().equals(ResourcePaths.config())) {
      throw new NoSuchWarehouseException("%s", reason);
    } else if (code == 404 && !isFromCatalog(error)) {
      throw new ServiceFailureException("%s", reason);
    } else if (code == 404 || code == 409) {
      usual.accept(error);
    }
    throw new BadRequestException("%s", reason);
  }

  /** A gateway that has lost its catalog says 404 too, which must not pass for a dropped table. */
  private boolean isFromCatalog(ErrorResponse error) {
    return request.method() == HTTPRequest.HTTPMethod.HEAD
        || (error.type() != null && !error.type().equals(RESTException.class.getSimpleName()));
  }
}
