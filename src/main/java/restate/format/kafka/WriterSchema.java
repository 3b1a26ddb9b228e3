package restate.format.kafka;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.avro.AvroSchemas;

/**
 * The schema that a value in Confluent's wire format names by its id.
 *
 * @param type {@code AVRO}, {@code JSON} or {@code PROTOBUF}, as a schema registry says it
 * @param text a whole Avro schema; or a descriptor set in Base64, whose last file is the schema's
 */
public record WriterSchema(String type, String text) {
  public static final String AVRO = "AVRO";
  public static final String JSON = "JSON";
  public static final String PROTOBUF = "PROTOBUF";

  /** Returns the schema in a folder's file that is named for the id, such as {@code 42.avsc}. */
  public static Optional<WriterSchema> inFolder(@Nullable String folder, SchemaId id) {
    return Optional.ofNullable(folder)
        .map(name -> Path.of(name, id + ".avsc"))
        .filter(Files::isRegularFile)
        .map(file -> new WriterSchema(AVRO, AvroSchemas.read(file)));
  }
}
