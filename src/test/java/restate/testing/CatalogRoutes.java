package restate.testing;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.util.Pair;

/**
 * Answers requests with Iceberg's own server code, as its servlet does, but without a servlet
 * container. That code's routes and JSON are not public, and are reached by reflection.
 */
final class CatalogRoutes extends RESTCatalogAdapter {
  static final ObjectMapper JSON = method("RESTObjectMapper", "mapper").asStatic().invoke();

  CatalogRoutes(Catalog catalog) {
    super(catalog);
  }

  /** Returns the answer, which may be an {@link ErrorResponse}, or null if it has no body. */
  RESTResponse answer(String method, String path, Map<String, String> query, byte[] body)
      throws IOException {
    HTTPRequest.HTTPMethod verb = HTTPRequest.HTTPMethod.valueOf(method);
    Pair<Object, Object> route =
        method("Route", "from", HTTPRequest.HTTPMethod.class, String.class)
            .asStatic()
            .invoke(verb, path);
    if (route == null) {
      return ErrorResponse.builder().responseCode(400).withMessage("No such route").build();
    }
    Class<?> requestClass = method("Route", "requestClass").invoke(route.first());
    Class<RESTResponse> answerClass = method("Route", "responseClass").invoke(route.first());
    Object request = requestClass == null ? null : JSON.readValue(body, requestClass);
    List<ErrorResponse> errors = new ArrayList<>();
    try {
      return execute(
          buildRequest(verb, path, query, Map.of(), request), answerClass, errors::add, any -> {});
    } catch (RESTException e) {
      return errors.get(0);
    }
  }

  private static DynMethods.UnboundMethod method(String type, String name, Class<?>... parameters) {
    return DynMethods.builder(name)
        .hiddenImpl("org.apache.iceberg.rest." + type, parameters)
        .build();
  }
}
