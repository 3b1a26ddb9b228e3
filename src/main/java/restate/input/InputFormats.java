package restate.input;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.input.avro.AvroReader;
import restate.input.csv.CsvReader;
import restate.input.json.JsonLinesReader;
import restate.input.json.JsonValues;
import restate.input.parquet.ParquetReader;
import restate.input.text.Compression;
import restate.input.text.TextFile;
import restate.model.Dialect;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** Finds out what a file is. */
public final class InputFormats {
  private static final int SAMPLE_LINES = 10;
  private static final Map<String, String> NOT_READ =
      Map.of(
          "PK\\x03\\x04", "a zip archive or a spreadsheet",
          "\\xfd7zXZ", "xz-compressed",
          "\\x04\\x22\\x4d\\x18", "LZ4-compressed",
          "ORC[\\x00-\\x08\\x0a-\\x1f]\\x00", "an ORC file",
          "SEQ[\\x04-\\x06]", "a Hadoop sequence file");

  private InputFormats() {}

  /** Starts reading from the top. It may be called again for the same file. */
  public static RawRecordReader open(InputFile file, ReadSpec readSpec) {
    String start = start(file);
    ReadSettings.Format wanted = readSpec.read().format();
    ReadSettings.Format binary = binaryFormat(start);

    if (binary == ReadSettings.Format.AVRO) {
      // It may hold Kafka records, whose values are of any format.
      return AvroReader.open(file, readSpec);
    }
    if (!start.isEmpty()
        && wanted != binary
        && (wanted.isBinary() || (binary != null && wanted != ReadSettings.Format.AUTO))) {
      throw isNot(wanted);
    }
    if (binary != null) {
      return ParquetReader.open(file);
    }
    NOT_READ.forEach(
        (magic, what) -> {
          if (Pattern.compile(magic).matcher(start).lookingAt()) {
            throw new BadFileException(
                "it is "
                    + what
                    + ". restate reads delimited text, JSON Lines, Avro and Parquet, and gzip, bzip2 and zstd");
          }
        });
    TextFile text = new TextFile(file, Compression.of(start), readSpec.read().encoding());
    ReadSettings.Format known = file.hints().recorded().map(Dialect::format).orElse(wanted);
    boolean json =
        known == ReadSettings.Format.JSONL || (known == ReadSettings.Format.AUTO && isJson(text));
    return json ? new JsonLinesReader(text) : new CsvReader(text, readSpec);
  }

  public static BadFileException isNot(ReadSettings.Format wanted) {
    return new BadFileException(
        "it is not "
            + wanted.name().toLowerCase(Locale.ROOT)
            + ", as source.format says it must be");
  }

  /** The format whose magic number these bytes start with, if any. */
  public static ReadSettings.@Nullable Format binaryFormat(String start) {
    if (start.startsWith("Obj\u0001")) {
      return ReadSettings.Format.AVRO;
    }
    // A control character follows, which sets it apart from text that starts with those letters.
    return start.matches("(?s)PAR1([\\x00-\\x08\\x0e-\\x1f].*)?")
        ? ReadSettings.Format.PARQUET
        : null;
  }

  private static boolean isJson(TextFile text) {
    List<String> lines =
        text.sample().stream()
            .map(line -> line.text().strip())
            .filter(line -> !line.isEmpty())
            .limit(SAMPLE_LINES)
            .toList();
    String all = String.join("", lines);
    if (all.matches("(?s)\\[\\s*\\{.*") && !all.contains("}]\t")) {
      throw new BadFileException("it is one JSON array. Write one object a line: jq -c '.[]'");
    }
    // A JSON value may also be the first field of a delimited line.
    return all.matches("(?s)\\{\\s*\".*")
        ? !lines.get(0).matches("(?s).*\\}[\t\u0001|;].*")
            || lines.stream().anyMatch(JsonValues::isObject)
        : lines.stream().anyMatch(JsonValues::isObject);
  }

  private static String start(InputFile file) {
    try (InputFile.Bytes in = file.open()) {
      return new String(in.readNBytes(16), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
