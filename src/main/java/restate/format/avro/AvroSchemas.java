package restate.format.avro;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** The schemas of values in Avro's single-object encoding, which names each by its fingerprint. */
public final class AvroSchemas {
  private AvroSchemas() {}

  /** Returns the text of each {@code .avsc} file in a local folder. Each must be a whole schema. */
  public static List<String> in(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      List<String> schemas =
          files
              .filter(path -> path.toString().endsWith(".avsc"))
              .sorted()
              .map(AvroSchemas::read)
              .toList();
      byFingerprint(schemas);
      return schemas;
    } catch (IOException | IllegalArgumentException e) {
      throw unreadable(folder, e);
    }
  }

  public static String read(Path file) {
    try {
      return new Schema.Parser().parse(Files.readString(file)).toString();
    } catch (IOException | RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  private static Failure unreadable(Path path, Exception cause) {
    return new Failure(
        ErrorCode.CONFIG,
        Wording.printable("Cannot read the Avro schemas at " + path + ": " + Failure.reason(cause))
            + ".\nkafka.schemas is a folder of .avsc files, each with one whole schema.",
        cause);
  }

  /**
   * Indexes schemas by fingerprint. A fingerprint ignores logical types, so this fails if two
   * schemas share one but have different logical types.
   */
  public static Map<Long, Schema> byFingerprint(List<String> texts) {
    Map<Long, Schema> schemas = new HashMap<>();
    for (String text : texts) {
      Schema schema = new Schema.Parser().parse(text);
      Schema other = schemas.put(SchemaNormalization.parsingFingerprint64(schema), schema);
      if (other != null && !logicalTypes(other).equals(logicalTypes(schema))) {
        throw new IllegalArgumentException(
            "two schemas of "
                + schema.getFullName()
                + " differ only in logical types, so their records cannot be told apart");
      }
    }
    return schemas;
  }

  private static List<String> logicalTypes(Schema schema) {
    return Pattern.compile("\"(logicalType|scale)\":[^,}]*")
        .matcher(schema.toString())
        .results()
        .map(MatchResult::group)
        .toList();
  }
}
