package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.error.Wording;
import restate.format.kafka.SchemaId;
import restate.format.kafka.WriterSchema;
import restate.format.record.JsonValues;
import restate.storage.Json;

/**
 * Finds the schemas that values in Confluent's wire format name: in {@code kafka.schemas}, or else
 * through the REST interface of {@code kafka.registry}. It asks for each id once.
 */
final class SchemaRegistry {
  /** Confluent's own name for the client property that holds {@code user:password}. */
  static final String CREDENTIALS = "basic.auth.user.info";

  private static final String SERIALIZED = "format=serialized";

  /** The context that starts a qualified subject, as in {@code :.team:orders-value}. */
  private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

  private static final int SCHEMA_NOT_FOUND = 40_403;
  private static final int MOST_IDS = 10_000;
  private static final int MOST_REFERENCES = 1_000;

  private final KafkaSettings settings;
  private final @Nullable String folder;
  private final Optional<String> authorization;
  private final Supplier<HttpClient> client;
  private final Map<SchemaId, Optional<WriterSchema>> known = new HashMap<>();

  SchemaRegistry(KafkaSettings settings, @Nullable String folder, Optional<String> credentials) {
    this.settings = settings;
    this.folder = folder;
    this.authorization =
        credentials.map(
            both -> "Basic " + Base64.getEncoder().encodeToString(both.getBytes(UTF_8)));
    this.client =
        Suppliers.memoize(
            () ->
                HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(settings.timeout())
                    .build());
    credentials.ifPresent(both -> Secrets.register(both.substring(both.indexOf(':') + 1)));
  }

  /** Returns empty if the schema does not exist. */
  Optional<WriterSchema> fetchSchema(SchemaId id) {
    if (known.size() > MOST_IDS) {
      known.clear();
    }
    return known.computeIfAbsent(id, this::find);
  }

  private Optional<WriterSchema> find(SchemaId id) {
    return WriterSchema.inFolder(folder, id)
        .or(() -> settings.registry().flatMap(url -> fetch(id)));
  }

  private Optional<WriterSchema> fetch(SchemaId id) {
    String path = pathOf(id);
    JsonNode answer = get(path);
    if (!answer.has("schema")) {
      return Optional.empty();
    }
    String type = answer.path("schemaType").asText(WriterSchema.AVRO);
    if (type.equals(WriterSchema.PROTOBUF)) {
      answer = get(path + (path.contains("?") ? "&" : "?") + SERIALIZED);
      if (!answer.path("schema").asText().matches("[A-Za-z0-9+/=]+")) {
        // This registry gives only the text of a .proto file, so source.protobuf must describe it.
        return Optional.empty();
      }
    }
    try {
      String schema =
          switch (type) {
            case WriterSchema.AVRO -> avro(answer);
            case WriterSchema.PROTOBUF -> descriptorSet(answer);
            default -> answer.path("schema").asText();
          };
      return Optional.of(new WriterSchema(type, schema));
    } catch (IOException | IllegalArgumentException | AvroRuntimeException e) {
      throw failure("schema " + id + " cannot be read: " + Failure.reason(e), e);
    }
  }

  /**
   * Each context has its own numbers, and the registry looks for the one that has the subject. In a
   * context that the URL names, a subject would only hide the schemas of all others.
   */
  private String pathOf(SchemaId id) {
    if (id.guid() != null) {
      return "schemas/guids/" + id;
    }
    boolean namesContext = settings.registry().orElseThrow().getPath().contains("/contexts/");
    return "schemas/ids/" + id + (namesContext ? "" : "?subject=" + settings.topic() + "-value");
  }

  /** Returns the schema with the types that it refers to written out in it. */
  private String avro(JsonNode answer) {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    references(answer, "").values().forEach(parser::parse);
    return parser.parse(answer.path("schema").asText()).toString();
  }

  private String descriptorSet(JsonNode answer) throws IOException {
    Map<String, String> files = references(answer, "&" + SERIALIZED);
    files.put("restate-writer-schema.proto", answer.path("schema").asText());
    FileDescriptorSet.Builder set = FileDescriptorSet.newBuilder();
    for (Map.Entry<String, String> file : files.entrySet()) {
      set.addFile(
          FileDescriptorProto.parseFrom(Base64.getDecoder().decode(file.getValue())).toBuilder()
              .setName(file.getKey()));
    }
    return Base64.getEncoder().encodeToString(set.build().toByteArray());
  }

  /** Returns the schemas that one refers to by their names, each after those that it needs. */
  private Map<String, String> references(JsonNode answer, String query) {
    Map<String, String> schemas = new LinkedHashMap<>();
    addReferences(answer, query, new HashSet<>(), schemas);
    return schemas;
  }

  private void addReferences(
      JsonNode answer, String query, Set<String> asked, Map<String, String> schemas) {
    Matcher context = CONTEXT.matcher(answer.path("subject").asText());
    for (JsonNode reference : answer.path("references")) {
      String given = reference.path("subject").asText();
      // A subject without a context is in that of the schema that refers to it.
      boolean inherits = context.lookingAt() && !CONTEXT.matcher(given).lookingAt();
      String subject =
          URLEncoder.encode(inherits ? context.group() + given : given, UTF_8).replace("+", "%20");
      String path = "subjects/" + subject + "/versions/" + reference.path("version").asInt();
      if (asked.size() < MOST_REFERENCES && asked.add(path)) {
        // A schema that was soft-deleted is still served by its id, and so must its references be.
        JsonNode referred = get(path + "?deleted=true" + query);
        addReferences(referred, query, asked, schemas);
        schemas.put(reference.path("name").asText(), referred.path("schema").asText());
      }
    }
  }

  /** Returns a schema's JSON, or the error that says that there is no schema with that id. */
  private JsonNode get(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(settings.registry().orElseThrow().resolve(path));
    authorization.ifPresent(value -> request.header("Authorization", value));
    try {
      HttpResponse<String> response =
          client
              .get()
              .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8))
              .get(settings.timeout().toMillis(), TimeUnit.MILLISECONDS);
      JsonNode answer =
          JsonValues.isObject(response.body().strip())
              ? Json.MAPPER.readTree(response.body())
              : Json.MAPPER.missingNode();
      if (response.statusCode() == 200
          ? answer.has("schema")
          : answer.path("error_code").asInt() == SCHEMA_NOT_FOUND) {
        return answer;
      }
      throw failure(
          "it answers " + path + " with status " + response.statusCode() + " and no schema", null);
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    } catch (ExecutionException | TimeoutException | IOException e) {
      throw failure(Failure.reason(e), e);
    }
  }

  private Failure failure(String why, @Nullable Exception cause) {
    String what = "Cannot use the schema registry at " + settings.registry().orElseThrow();
    String advice =
        "No record is lost. Check kafka.registry and the property "
            + CREDENTIALS
            + ", and land again.";
    Failure failure =
        new Failure(ErrorCode.KAFKA_FAILED, Wording.printable(what + ": " + why) + ".\n" + advice);
    Optional.ofNullable(cause).ifPresent(failure::addSuppressed);
    return failure;
  }
}
